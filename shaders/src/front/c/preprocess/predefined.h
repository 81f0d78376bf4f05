// The macros that every program sees. Each is read when its name is first met, so it must fit one line.

// The language
#define __WGCL__ 1
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define __OPENCL_VERSION__ 310
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define CL_VERSION_3_1 310
#define __ENDIAN_LITTLE__ 1
#define __IMAGE_SUPPORT__ 1
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define NULL ((void *)0)
#define MAX_WORK_DIM 3
#define __kernel_exec(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(typen)))
#define kernel_exec(X, typen) __kernel_exec(X, typen)

// How Clang describes the machine. In `#if`, a missing one would count as 0 without a word.
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __LITTLE_ENDIAN__ 1
#define __LP64__ 1
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_INT128__ 16
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SCHAR_MAX__ 127
#define __SHRT_MAX__ 32767
#define __INT_MAX__ 2147483647
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __SIZE_MAX__ 0xffffffffffffffffUL
#define __FLT_MAX__ 0x1.fffffep127f
#define __FLT_MIN__ 0x1p-126f
#define __FLT_EPSILON__ 0x1p-23f
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1p-1022
#define __DBL_EPSILON__ 0x1p-52
#define __INT8_TYPE__ char
#define __UINT8_TYPE__ unsigned char
#define __INT16_TYPE__ short
#define __UINT16_TYPE__ unsigned short
#define __INT32_TYPE__ int
#define __UINT32_TYPE__ unsigned int
#define __INT64_TYPE__ long
#define __UINT64_TYPE__ unsigned long
#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __INTPTR_TYPE__ long
#define __UINTPTR_TYPE__ unsigned long

// Integers
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-127 - 1)
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32767 - 1)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-0x7fffffffffffffffL - 1)
#define ULONG_MAX 0xffffffffffffffffUL

// Floating point
#define HALF_DIG 3
#define HALF_MANT_DIG 11
#define HALF_MAX_10_EXP 4
#define HALF_MAX_EXP 16
#define HALF_MIN_10_EXP (-4)
#define HALF_MIN_EXP (-13)
#define HALF_RADIX 2
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1p-14h
#define HALF_EPSILON 0x1p-10h
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MAX_10_EXP 308
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MIN_EXP (-1021)
#define DBL_RADIX 2
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define MAXFLOAT FLT_MAX
#define HUGE_VALF (1.0f / 0.0f)
#define HUGE_VAL ((double)HUGE_VALF)
#define INFINITY HUGE_VALF
#define NAN (0.0f / 0.0f)
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MAX

// Mathematical constants
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define M_E_F 2.718281828459045f
#define M_LOG2E_F 1.4426950408889634f
#define M_LOG10E_F 0.4342944819032518f
#define M_LN2_F 0.6931471805599453f
#define M_LN10_F 2.302585092994046f
#define M_PI_F 3.141592653589793f
#define M_PI_2_F 1.5707963267948966f
#define M_PI_4_F 0.7853981633974483f
#define M_1_PI_F 0.3183098861837907f
#define M_2_PI_F 0.6366197723675814f
#define M_2_SQRTPI_F 1.1283791670955126f
#define M_SQRT2_F 1.4142135623730951f
#define M_SQRT1_2_F 0.7071067811865476f
#define M_E_H 2.718281828459045h
#define M_LOG2E_H 1.4426950408889634h
#define M_LOG10E_H 0.4342944819032518h
#define M_LN2_H 0.6931471805599453h
#define M_LN10_H 2.302585092994046h
#define M_PI_H 3.141592653589793h
#define M_PI_2_H 1.5707963267948966h
#define M_PI_4_H 0.7853981633974483h
#define M_1_PI_H 0.3183098861837907h
#define M_2_PI_H 0.6366197723675814h
#define M_2_SQRTPI_H 1.1283791670955126h
#define M_SQRT2_H 1.4142135623730951h
#define M_SQRT1_2_H 0.7071067811865476h

// Fences and atomics
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define CLK_IMAGE_MEM_FENCE 4
#define CLK_CHANNEL_MEM_FENCE 8
#define memory_order_relaxed 0
#define memory_order_acquire 2
#define memory_order_release 3
#define memory_order_acq_rel 4
#define memory_order_seq_cst 5
#define memory_scope_work_item 0
#define memory_scope_work_group 1
#define memory_scope_device 2
#define memory_scope_all_svm_devices 3
#define memory_scope_all_devices 3
#define memory_scope_sub_group 4
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0

// Samplers
#define CLK_NORMALIZED_COORDS_FALSE 0
#define CLK_NORMALIZED_COORDS_TRUE 1
#define CLK_ADDRESS_NONE 0
#define CLK_ADDRESS_CLAMP_TO_EDGE 2
#define CLK_ADDRESS_CLAMP 4
#define CLK_ADDRESS_REPEAT 6
#define CLK_ADDRESS_MIRRORED_REPEAT 8
#define CLK_FILTER_NEAREST 0x10
#define CLK_FILTER_LINEAR 0x20

// Image formats
#define CLK_R 0x10B0
#define CLK_A 0x10B1
#define CLK_RG 0x10B2
#define CLK_RA 0x10B3
#define CLK_RGB 0x10B4
#define CLK_RGBA 0x10B5
#define CLK_BGRA 0x10B6
#define CLK_ARGB 0x10B7
#define CLK_INTENSITY 0x10B8
#define CLK_LUMINANCE 0x10B9
#define CLK_Rx 0x10BA
#define CLK_RGx 0x10BB
#define CLK_RGBx 0x10BC
#define CLK_DEPTH 0x10BD
#define CLK_DEPTH_STENCIL 0x10BE
#define CLK_sRGB 0x10BF
#define CLK_sRGBx 0x10C0
#define CLK_sRGBA 0x10C1
#define CLK_sBGRA 0x10C2
#define CLK_ABGR 0x10C3
#define CLK_SNORM_INT8 0x10D0
#define CLK_SNORM_INT16 0x10D1
#define CLK_UNORM_INT8 0x10D2
#define CLK_UNORM_INT16 0x10D3
#define CLK_UNORM_SHORT_565 0x10D4
#define CLK_UNORM_SHORT_555 0x10D5
#define CLK_UNORM_INT_101010 0x10D6
#define CLK_SIGNED_INT8 0x10D7
#define CLK_SIGNED_INT16 0x10D8
#define CLK_SIGNED_INT32 0x10D9
#define CLK_UNSIGNED_INT8 0x10DA
#define CLK_UNSIGNED_INT16 0x10DB
#define CLK_UNSIGNED_INT32 0x10DC
#define CLK_HALF_FLOAT 0x10DD
#define CLK_FLOAT 0x10DE
#define CLK_UNORM_INT24 0x10DF
#define CLK_UNORM_INT_101010_2 0x10E0

// Clang's built-in functions that OpenCL C can spell
#define __builtin_expect(value, expected) ((long)(value))
#define __builtin_assume(condition) ((void)0)
#define __builtin_assume_aligned(pointer, ...) (pointer)
#define __builtin_prefetch(pointer, ...) ((void)(pointer))
#define __builtin_unreachable() ((void)0)
#define __builtin_inf() HUGE_VAL
#define __builtin_inff() HUGE_VALF
#define __builtin_huge_val() HUGE_VAL
#define __builtin_huge_valf() HUGE_VALF
#define __builtin_nan(payload) ((double)NAN)
#define __builtin_nanf(payload) NAN
#define __builtin_abs(x) ((int)abs((int)(x)))
#define __builtin_labs(x) ((long)abs((long)(x)))
#define __builtin_llabs(x) ((long)abs((long)(x)))
#define __builtin_clz(x) ((int)clz((uint)(x)))
#define __builtin_clzl(x) ((int)clz((ulong)(x)))
#define __builtin_clzll(x) ((int)clz((ulong)(x)))
#define __builtin_ctz(x) ((int)ctz((uint)(x)))
#define __builtin_ctzl(x) ((int)ctz((ulong)(x)))
#define __builtin_ctzll(x) ((int)ctz((ulong)(x)))
#define __builtin_popcount(x) ((int)popcount((uint)(x)))
#define __builtin_popcountl(x) ((int)popcount((ulong)(x)))
#define __builtin_popcountll(x) ((int)popcount((ulong)(x)))
#define __builtin_parity(x) (__builtin_popcount(x) & 1)
#define __builtin_parityl(x) (__builtin_popcountl(x) & 1)
#define __builtin_parityll(x) (__builtin_popcountll(x) & 1)
#define __builtin_ffs(x) ((__builtin_ctz(x) + 1) % 33)
#define __builtin_ffsl(x) ((__builtin_ctzl(x) + 1) % 65)
#define __builtin_ffsll(x) ((__builtin_ctzll(x) + 1) % 65)
#define __builtin_bswap16(x) as_ushort(as_uchar2((ushort)(x)).s10)
#define __builtin_bswap32(x) as_uint(as_uchar4((uint)(x)).s3210)
#define __builtin_bswap64(x) as_ulong(as_uchar8((ulong)(x)).s76543210)
#define __builtin_bitreverse8(x) __wgcl_bit_reverse((uchar)(x))
#define __builtin_bitreverse16(x) __wgcl_bit_reverse((ushort)(x))
#define __builtin_bitreverse32(x) __wgcl_bit_reverse((uint)(x))
#define __builtin_bitreverse64(x) __wgcl_bit_reverse((ulong)(x))
#define __builtin_rotateleft8(x, n) rotate((uchar)(x), (uchar)(n))
#define __builtin_rotateright8(x, n) rotate((uchar)(x), (uchar)-(n))
#define __builtin_rotateleft16(x, n) rotate((ushort)(x), (ushort)(n))
#define __builtin_rotateright16(x, n) rotate((ushort)(x), (ushort)-(n))
#define __builtin_rotateleft32(x, n) rotate((uint)(x), (uint)(n))
#define __builtin_rotateright32(x, n) rotate((uint)(x), (uint)-(n))
#define __builtin_rotateleft64(x, n) rotate((ulong)(x), (ulong)(n))
#define __builtin_rotateright64(x, n) rotate((ulong)(x), (ulong)-(n))
#define __builtin_nontemporal_load(pointer) (*(pointer))
#define __builtin_nontemporal_store(value, pointer) ((void)(*(pointer) = (value)))
