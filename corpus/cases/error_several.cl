// One build reports every error, each with its place and its line.
kernel void broken(global int *out, constant int *table) {
  int x = 1
  out[0] = missing;
  table[0] = x;
  local int *p = out;
  out[1] = (x + ;
  int4 v = (int4)(1, 2);
}
//! error :3:12: error: expected ';'
//! error :4:12: error: use of undeclared identifier 'missing'
//! error out[0] = missing;
//! error :5:3: error: cannot assign to __constant memory
//! error :6:18: error: cannot convert '__global int *' to '__local int *'
//! error :7:17: error: expected an expression
//! error :8:12: error: 'int4' has 4 elements, but 2 are given
