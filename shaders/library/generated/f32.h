// Written by coefficients.py. NAME_0, NAME_1 ... add up to NAME more closely than one number can.
#define INV_PI (0x1.45f306p-2f)
#define HALF_LN_2PI (0x1.d67f1cp-1f)
#define THIRD (0x1.555556p-2f)
#define PI (0x1.921fb6p+1f)
#define PI_0 (0x1.921fb6p+1f)
#define PI_1 (-0x1.777a5cp-24f)
#define LOG2_E (0x1.715476p+0f)
#define LOG2_E_0 (0x1.715476p+0f)
#define LOG2_E_1 (0x1.4ae0cp-26f)
#define LOG2_10 (0x1.a934fp+1f)
#define LOG2_10_0 (0x1.a934fp+1f)
#define LOG2_10_1 (0x1.2f346ep-24f)
#define LOG10_E (0x1.bcb7b2p-2f)
#define LOG10_E_0 (0x1.bcb7b2p-2f)
#define LOG10_E_1 (-0x1.5b235ep-27f)
#define TWO_THIRDS (0x1.555556p-1f)
#define TWO_THIRDS_0 (0x1.555556p-1f)
#define TWO_THIRDS_1 (-0x1.555556p-26f)
#define LN_2 (0x1.62e43p-1f)
#define LN_2_0 (0x1.62e4p-1f)
#define LN_2_1 (0x1.7f7d1cp-20f)
#define LOG10_2 (0x1.344136p-2f)
#define LOG10_2_0 (0x1.344p-2f)
#define LOG10_2_1 (0x1.3509f8p-18f)
#define QUARTER_TURN (0x1.921fb6p+0f)
#define QUARTER_TURN_0 (0x1.921fb6p+0f)
#define QUARTER_TURN_1 (-0x1.777a5cp-25f)
#define QUARTER_TURN_2 (-0x1.ee59dap-50f)
#define SPLIT_QUARTER_TURN (0x1.921fb6p+0f)
#define SPLIT_QUARTER_TURN_0 (0x1.92p+0f)
#define SPLIT_QUARTER_TURN_1 (0x1.fb4p-12f)
#define SPLIT_QUARTER_TURN_2 (0x1.444p-24f)
#define SPLIT_QUARTER_TURN_3 (0x1.68cp-39f)
#define SPLIT_QUARTER_TURN_4 (0x1.1a6264p-54f)
#define QUARTER_TURN_FIXED 0xc90fdaa2u
// The binary digits of 2/pi, after one limb of zeros.
#define TWO_OVER_PI_LIMB(i) ( \
    (i) == 0 ? 0x0u : \
    (i) == 1 ? 0xa2f9836eu : \
    (i) == 2 ? 0x4e441529u : \
    (i) == 3 ? 0xfc2757d1u : \
    (i) == 4 ? 0xf534ddc0u : \
    (i) == 5 ? 0xdb629599u : \
    (i) == 6 ? 0x3c439041u : \
    0xfe5163abu)
#define POLY_EXP(x) mad(mad(mad(mad( \
    0x1.687d4p-10f, x, 0x1.1241bep-7f), x, 0x1.555b7cp-5f), x, 0x1.555486p-3f) \
   , x, 0x1.fffff8p-2f)
#define POLY_EXPM1(x) mad(mad(mad(mad(mad( \
    0x1.9de1p-13f, x, 0x1.6dcf76p-10f), x, 0x1.11146cp-7f), x, 0x1.55547cp-5f) \
   , x, 0x1.555552p-3f), x, 0x1p-1f)
#define POLY_EXP2(x) mad(mad(mad(mad(mad( \
    0x1.3fba54p-13f, x, 0x1.5f114ap-10f), x, 0x1.3b3092p-7f), x, 0x1.c6af6ep-5f) \
   , x, 0x1.ebfbd8p-3f), x, 0x1.62e43p-1f)
#define POLY_EXP10(x) mad(mad(mad(mad(mad( \
    0x1.a4ad74p-3f, x, 0x1.156faep-1f), x, 0x1.2bdbd2p+0f), x, 0x1.046f96p+1f) \
   , x, 0x1.535248p+1f), x, 0x1.26bb1cp+1f)
#define POLY_LOG(x) mad(mad(mad(mad(mad(mad(mad(mad( \
    -0x1.326758p-4f, x, 0x1.06c004p-3f), x, -0x1.0fa6b2p-3f), x, 0x1.22b784p-3f) \
   , x, -0x1.542234p-3f), x, 0x1.99a01ep-3f), x, -0x1.000434p-2f) \
   , x, 0x1.555558p-2f), x, -0x1.fffff8p-2f)
#define POLY_ERF_LARGE(x) mad(mad(mad(mad(mad( \
    -0x1.b4c4bcp-10f, x, 0x1.5e1596p-6f), x, -0x1.0628c6p-3f), x, -0x1.e358dap-1f) \
   , x, -0x1.9cbcbcp+0f), x, -0x1.f48218p-9f)
#define POLY_LOG_WIDE(x) mad(mad( \
    0x1.dfbd18p-3f, x, 0x1.2451d4p-2f), x, 0x1.999a02p-2f)
#define POLY_SIN(x) mad(mad( \
    -0x1.9919f4p-13f, x, 0x1.1106c2p-7f), x, -0x1.555544p-3f)
#define POLY_COS(x) mad(mad(mad( \
    0x1.99a024p-16f, x, -0x1.6c0b14p-10f), x, 0x1.555548p-5f), x, -0x1p-1f)
#define POLY_TAN(x) mad(mad(mad(mad(mad( \
    0x1.3aa4dcp-7f, x, 0x1.69bb7ap-9f), x, 0x1.93e07p-6f), x, 0x1.b50c34p-5f) \
   , x, 0x1.113186p-3f), x, 0x1.5554ccp-2f)
#define POLY_ASIN(x) mad(mad(mad(mad(mad( \
    0x1.83f026p-5f, x, 0x1.c11d98p-8f), x, 0x1.16567cp-5f), x, 0x1.6a62ccp-5f) \
   , x, 0x1.3348fep-4f), x, 0x1.555526p-3f)
#define POLY_ATAN(x) mad(mad(mad(mad(mad(mad(mad( \
    0x1.747062p-9f, x, -0x1.06f59p-6f), x, 0x1.5dbd24p-5f), x, -0x1.338896p-4f) \
   , x, 0x1.b40856p-4f), x, -0x1.22ef6ap-3f), x, 0x1.99759cp-3f) \
   , x, -0x1.5554cap-2f)
#define POLY_SINH(x) mad(mad(mad( \
    0x1.76771ep-19f, x, 0x1.a01c22p-13f), x, 0x1.1110eap-7f), x, 0x1.555556p-3f)
#define POLY_TANH(x) mad(mad(mad(mad( \
    -0x1.7567ecp-8f, x, 0x1.52095ep-6f), x, -0x1.b8378p-5f), x, 0x1.1106fep-3f) \
   , x, -0x1.555532p-2f)
#define POLY_ERF(x) mad(mad(mad(mad(mad( \
    -0x1.2652d4p-11f, x, 0x1.41f6bep-8f), x, -0x1.b58fc4p-6f), x, 0x1.ce072ep-4f) \
   , x, -0x1.81265ep-2f), x, 0x1.20dd74p+0f)
#define POLY_ERFC(x) mad(mad(mad(mad(mad(mad(mad(mad( \
    0x1.50121ep-9f, x, 0x1.2c7678p-9f), x, -0x1.8cc6c6p-6f), x, 0x1.17a748p-4f) \
   , x, -0x1.e82bb8p-4f), x, 0x1.098a78p-3f), x, -0x1.85ae7ap-5f) \
   , x, -0x1.15c0dep-3f), x, 0x1.40c524p+0f)
#define POLY_RGAMMA(x) mad(mad(mad(mad(mad(mad(mad( \
    -0x1.209eecp-10f, x, 0x1.d1d40cp-8f), x, -0x1.3b9d0cp-7f), x, -0x1.598a68p-5f) \
   , x, 0x1.551268p-3f), x, -0x1.5817bep-5f), x, -0x1.4fcf4p-1f) \
   , x, 0x1.2788dp-1f)
#define POLY_STIRLING(x) mad( \
    -0x1.69c85cp-9f, x, 0x1.55554p-4f)
