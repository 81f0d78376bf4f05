// The preprocessor, the predefined macros and the build options.

//! options -DFLAG -D TWICE(x)=2*(x) -D "SUM=1 + 2" -DGONE -UGONE -cl-single-precision-constant -cl-std=CL1.1
//! run macros
//!   int[14] -> 1 6 12 6 0 3 3 4 110 1 101 42 9 1
#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)
#define TEXT(...) #__VA_ARGS__
#define FIFTH(a, b, c, d, e, ...) e
#define COUNT(...) FIFTH(_, ##__VA_ARGS__, 3, 2, 1, 0)
#define self (self + 1)
#define SPL\
IT 42
#if defined GONE || !defined(cl_khr_fp64) || -1 < 0u || 0 && 1 / 0
#error it's wrong
#elif (TWICE(3) == 6) && 'a' == 97
#define CHOSEN 1
#endif

kernel void macros(global int *out) {
  int CAT(se, lf_) = 2, values[] = {
    FLAG, TWICE(SUM), CAT(FLAG, 2), sizeof TEXT(a,  "" ), COUNT(), COUNT(a, (b, c), d), self_ + 1, sizeof 1.0,
    __OPENCL_C_VERSION__, CHOSEN,
#line 100
    0 +
    __LINE__, SPLIT, ({ typeof(self_) square = 3; square * square; }), isnan(NAN) && FLT_MAX < INFINITY,
  };
  _Pragma("unroll") for (int i = 0; i < 14; i++) out<:i:> = values[i];
}
