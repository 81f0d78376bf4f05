// Written by coefficients.py. NAME_0, NAME_1 ... add up to NAME more closely than one number can.
#define INV_PI (0x1.45f306dc9c883p-2)
#define HALF_LN_2PI (0x1.d67f1c864beb5p-1)
#define THIRD (0x1.5555555555555p-2)
#define PI (0x1.921fb54442d18p+1)
#define PI_0 (0x1.921fb54442d18p+1)
#define PI_1 (0x1.1a62633145c07p-53)
#define LOG2_E (0x1.71547652b82fep+0)
#define LOG2_E_0 (0x1.71547652b82fep+0)
#define LOG2_E_1 (0x1.777d0ffda0d24p-56)
#define LOG2_10 (0x1.a934f0979a371p+1)
#define LOG2_10_0 (0x1.a934f0979a371p+1)
#define LOG2_10_1 (0x1.7f2495fb7fa6dp-53)
#define LOG10_E (0x1.bcb7b1526e50ep-2)
#define LOG10_E_0 (0x1.bcb7b1526e50ep-2)
#define LOG10_E_1 (0x1.95355baaafad3p-57)
#define TWO_THIRDS (0x1.5555555555555p-1)
#define TWO_THIRDS_0 (0x1.5555555555555p-1)
#define TWO_THIRDS_1 (0x1.5555555555555p-55)
#define LN_2 (0x1.62e42fefa39efp-1)
#define LN_2_0 (0x1.62e42fefa4p-1)
#define LN_2_1 (-0x1.8432a1b0e2634p-43)
#define LOG10_2 (0x1.34413509f79ffp-2)
#define LOG10_2_0 (0x1.34413509f8p-2)
#define LOG10_2_1 (-0x1.80433b83b532ap-44)
#define QUARTER_TURN (0x1.921fb54442d18p+0)
#define QUARTER_TURN_0 (0x1.921fb54442d18p+0)
#define QUARTER_TURN_1 (0x1.1a62633145c07p-54)
#define QUARTER_TURN_2 (-0x1.f1976b7ed8fbcp-110)
#define SPLIT_QUARTER_TURN (0x1.921fb54442d18p+0)
#define SPLIT_QUARTER_TURN_0 (0x1.921fb544p+0)
#define SPLIT_QUARTER_TURN_1 (0x1.0b4611a6p-34)
#define SPLIT_QUARTER_TURN_2 (0x1.3198a2ep-69)
#define SPLIT_QUARTER_TURN_3 (0x1.b839a252p-104)
#define SPLIT_QUARTER_TURN_4 (0x1.27044533e63ap-142)
#define QUARTER_TURN_FIXED 0xc90fdaa22168c235ul
// The binary digits of 2/pi, after one limb of zeros.
#define TWO_OVER_PI_LIMB(i) ( \
    (i) == 0 ? 0x0ul : \
    (i) == 1 ? 0xa2f9836e4e441529ul : \
    (i) == 2 ? 0xfc2757d1f534ddc0ul : \
    (i) == 3 ? 0xdb6295993c439041ul : \
    (i) == 4 ? 0xfe5163abdebbc561ul : \
    (i) == 5 ? 0xb7246e3a424dd2e0ul : \
    (i) == 6 ? 0x6492eea09d1921cul : \
    (i) == 7 ? 0xfe1deb1cb129a73eul : \
    (i) == 8 ? 0xe88235f52ebb4484ul : \
    (i) == 9 ? 0xe99c7026b45f7e41ul : \
    (i) == 10 ? 0x3991d639835339f4ul : \
    (i) == 11 ? 0x9c845f8bbdf9283bul : \
    (i) == 12 ? 0x1ff897ffde05980ful : \
    (i) == 13 ? 0xef2f118b5a0a6d1ful : \
    (i) == 14 ? 0x6d367ecf27cb09b7ul : \
    (i) == 15 ? 0x4f463f669e5fea2dul : \
    (i) == 16 ? 0x7527bac7ebe5f17bul : \
    (i) == 17 ? 0x3d0739f78a5292eaul : \
    (i) == 18 ? 0x6bfb5fb11f8d5d08ul : \
    0x56033046fc7b6babul)
#define POLY_EXP(x) mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    0x1.adf708f81c34cp-26, x, 0x1.28b453ba1d65ep-22), x, 0x1.71dedd88e8acdp-19), x, 0x1.a0199230f2bc1p-16) \
   , x, 0x1.a01a0148f71dp-13), x, 0x1.6c16c1874c158p-10), x, 0x1.11111111225p-7) \
   , x, 0x1.555555554f853p-5), x, 0x1.555555555550fp-3), x, 0x1.000000000000dp-1)
#define POLY_EXPM1(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    0x1.1f20113862ebep-29, x, 0x1.afd42f0b00217p-26), x, 0x1.27e53c6b15b28p-22), x, 0x1.71ddabe78f42fp-19) \
   , x, 0x1.a01a015e2c8acp-16), x, 0x1.a01a01d22f94bp-13), x, 0x1.6c16c16c2b572p-10) \
   , x, 0x1.11111111095efp-7), x, 0x1.5555555555516p-5), x, 0x1.555555555556ep-3) \
   , x, 0x1p-1)
#define POLY_EXP2(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    0x1.e91d4ddc11c2dp-32, x, 0x1.e6207b2df3fe4p-28), x, 0x1.b5255e974db34p-24), x, 0x1.62bfc4c79c31cp-20) \
   , x, 0x1.ffcbfc492d37ap-17), x, 0x1.4309130fe74eap-13), x, 0x1.5d87fe78a4759p-10) \
   , x, 0x1.3b2ab6fb9fc38p-7), x, 0x1.c6b08d704a113p-5), x, 0x1.ebfbdff82c5a6p-3) \
   , x, 0x1.62e42fefa39efp-1)
#define POLY_EXP10(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    0x1.f79603505edc9p-13, x, 0x1.2f780d8675cefp-10), x, 0x1.4899d0af8492fp-8), x, 0x1.41165b694bb45p-6) \
   , x, 0x1.16e4deeee8ed5p-4), x, 0x1.a7ed70a38ce2ap-3), x, 0x1.1429ffd21f22p-1) \
   , x, 0x1.2bd7609fd4974p+0), x, 0x1.0470591de2b48p+1), x, 0x1.53524c73cea79p+1) \
   , x, 0x1.26bb1bbb55516p+1)
#define POLY_LOG(x) mad(mad(mad(mad(mad(mad( \
    0x1.2f0e9f9a4661ep-3, x, 0x1.39a0c13b0a576p-3), x, 0x1.7466495bb3f12p-3), x, 0x1.c71c51d110e79p-3) \
   , x, 0x1.2492494240384p-2), x, 0x1.999999997f704p-2), x, 0x1.5555555555594p-1)
#define POLY_LOG_WIDE(x) mad(mad(mad(mad(mad(mad( \
    0x1.0e5bdf22d7e8p-3, x, 0x1.0f7d00c562fb4p-3), x, 0x1.3b1f0ea55ec38p-3), x, 0x1.745ce910ca9cbp-3) \
   , x, 0x1.c71c723013e35p-3), x, 0x1.2492492455a66p-2), x, 0x1.9999999999b46p-2)
#define POLY_SIN(x) mad(mad(mad(mad(mad( \
    0x1.5d8e2261dcff6p-33, x, -0x1.ae5e54310e537p-26), x, 0x1.71de355eb41b7p-19), x, -0x1.a01a019bf1ccep-13) \
   , x, 0x1.111111110f75bp-7), x, -0x1.5555555555548p-3)
#define POLY_COS(x) mad(mad(mad(mad(mad(mad( \
    -0x1.8f9f5955c8258p-37, x, 0x1.1ee9cca9d4da2p-29), x, -0x1.27e4f7d8d8543p-22), x, 0x1.a01a019c68736p-16) \
   , x, -0x1.6c16c16c14e49p-10), x, 0x1.555555555554ap-5), x, -0x1p-1)
#define POLY_TAN(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    0x1.5c8a5ad7cb3dcp-16, x, -0x1.75489da22e189p-15), x, 0x1.742e9d86a992ap-14), x, -0x1.ad42f0ddd9523p-16) \
   , x, 0x1.1d1809afb8e74p-13), x, 0x1.d2f8da830efcdp-13), x, 0x1.37eeb67c7a1e7p-11) \
   , x, 0x1.7d5cccc6669fcp-10), x, 0x1.d6d914db8072cp-9), x, 0x1.226e1337938e6p-7) \
   , x, 0x1.664f49a09dd23p-6), x, 0x1.ba1ba1b493b46p-5), x, 0x1.1111111117fcbp-3) \
   , x, 0x1.55555555554f4p-2)
#define POLY_ASIN(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    0x1.e6c799864dcfep-5, x, -0x1.36cf4a26f0e9ap-4), x, 0x1.1590d2e12576p-4), x, -0x1.5b3965bd3ee6cp-6) \
   , x, 0x1.1b971b318bddfp-6), x, 0x1.ffd086dd6dd6ap-8), x, 0x1.84791a9bf6baap-7) \
   , x, 0x1.c8809cee1be2cp-7), x, 0x1.1c599fa11f0f1p-6), x, 0x1.6e8b1112476cdp-6) \
   , x, 0x1.f1c72162846c9p-6), x, 0x1.6db6db6107db8p-5), x, 0x1.3333333343aa9p-4) \
   , x, 0x1.55555555554ddp-3)
#define POLY_ATAN(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    -0x1.4a2bb05843febp-16, x, 0x1.c824eb3657937p-13), x, -0x1.2aced437a67e3p-10), x, 0x1.f0e78059cda5ep-9) \
   , x, -0x1.291161f6fd573p-7), x, 0x1.1397e6863be52p-6), x, -0x1.a499fbade7921p-6) \
   , x, 0x1.16206c65d806dp-5), x, -0x1.4eb75e17df564p-5), x, 0x1.7ea4ed9c4deffp-5) \
   , x, -0x1.ad1d3c54bf2d9p-5), x, 0x1.e17286e0dc9d3p-5), x, -0x1.1108135f59fabp-4) \
   , x, 0x1.3b129f8d3ac9fp-4), x, -0x1.745d00489bd71p-4), x, 0x1.c71c707e39cbdp-4) \
   , x, -0x1.2492491f00d45p-3), x, 0x1.9999999980c54p-3), x, -0x1.555555555541ap-2)
#define POLY_SINH(x) mad(mad(mad(mad(mad(mad( \
    0x1.b52ea7510497dp-41, x, 0x1.6118dfb2fe615p-33), x, 0x1.ae646b4cd4e38p-26), x, 0x1.71de3a4056daap-19) \
   , x, 0x1.a01a01a0318d3p-13), x, 0x1.111111111104p-7), x, 0x1.5555555555556p-3)
#define POLY_TANH(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    -0x1.0d1ca4041bdf4p-16, x, 0x1.4345fb3785c34p-14), x, -0x1.df32372eccf59p-13), x, 0x1.3361643c7a234p-11) \
   , x, -0x1.7d67dd1e84383p-10), x, 0x1.d6cf12fb7eabfp-9), x, -0x1.226e157319413p-7) \
   , x, 0x1.664f4772eeaap-6), x, -0x1.ba1ba1b4d37dep-5), x, 0x1.111111110a79dp-3) \
   , x, -0x1.55555555554f9p-2)
#define POLY_ERF(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    -0x1.aadfed8c5cab7p-31, x, 0x1.d6d1129df1c7dp-27), x, -0x1.5bfb9f8386962p-23), x, 0x1.b97dc7cd14904p-20) \
   , x, -0x1.f4ca130bd4b37p-17), x, 0x1.f9a2b66c1a28p-14), x, -0x1.c02db00a4932ep-11) \
   , x, 0x1.565bccf79918cp-8), x, -0x1.b82ce311eba5fp-6), x, 0x1.ce2f21a04082ep-4) \
   , x, -0x1.812746b0379b1p-2), x, 0x1.20dd750429b6dp+0)
#define POLY_ERFC(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    -0x1.1c26174282ce8p-28, x, -0x1.1fbf804a9b2f2p-27), x, 0x1.18b20b8ef8779p-25), x, 0x1.889856e0a9537p-24) \
   , x, -0x1.18e1514b2ad6cp-23), x, -0x1.446dccaf2e17bp-21), x, 0x1.76773a475c367p-22) \
   , x, 0x1.d0d89a97d2027p-19), x, -0x1.868e4e152ae2dp-21), x, -0x1.5128e96301ee8p-16) \
   , x, 0x1.4c0fc1a816328p-18), x, 0x1.06597ecc0574bp-13), x, -0x1.b91220aa36c9bp-14) \
   , x, -0x1.98db47e5e0a8fp-11), x, 0x1.ef1bdc6d66abap-10), x, 0x1.4b884dfd15d2bp-9) \
   , x, -0x1.8574c40a7046cp-6), x, 0x1.17ca28781715ap-4), x, -0x1.e88b803a4e0aap-4) \
   , x, 0x1.098366a5b3d5fp-3), x, -0x1.85a15c58aa1fep-5), x, -0x1.15c084bb9e8ddp-3) \
   , x, 0x1.40c522d7e4987p+0)
#define POLY_RGAMMA(x) mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad(mad( \
    -0x1.af6155e2bd02bp-23, x, 0x1.316bfa7e7fef6p-20), x, -0x1.5028bc6785cecp-20), x, -0x1.51d53619659b8p-16) \
   , x, 0x1.0c8aa84738adep-13), x, -0x1.c364db768fa02p-13), x, -0x1.3171136ad5845p-10) \
   , x, 0x1.d919c510859aap-8), x, -0x1.3b4af28379cb7p-7), x, -0x1.59af103c16cfap-5) \
   , x, 0x1.5512320b43977p-3), x, -0x1.5815e8fa27684p-5), x, -0x1.4fcf4026afa2bp-1) \
   , x, 0x1.2788cfc6fb619p-1)
#define POLY_STIRLING(x) mad(mad(mad(mad(mad( \
    -0x1.a2fb62d9e8c4dp-10, x, 0x1.b5c6479d35cdfp-11), x, -0x1.380a08363a3cp-11), x, 0x1.a019f531f1cdep-11) \
   , x, -0x1.6c16c16a55418p-9), x, 0x1.5555555555531p-4)
