// More labels and branches than WGSL could nest.
#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define FIFTY(F, n) TEN(F, n##0) TEN(F, n##1) TEN(F, n##2) TEN(F, n##3) TEN(F, n##4)
#define MANY(F) FIFTY(F, 1) FIFTY(F, 2) FIFTY(F, 3)
#define CASE(n) case n: sum++;
#define BRANCH(n) if (key == n) sum += 1000 * n; else

//! run many global 3
//!   int[3] -> 107143 207093 307043
kernel void many(global int *out) {
  int key = 107 + 100 * get_global_id(0), sum = 0;
  switch (key) { MANY(CASE) }
  MANY(BRANCH) sum = -1;
  out[get_global_id(0)] = sum;
}
