// Every shape of goto and switch.

//! run forward_and_back global 6
//!   int[6] -> 100 106 107 218 339 24
kernel void forward_and_back(global int *out) {
  int id = get_global_id(0), sum = 0, n = id;
again:
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      if (i * j == id) goto found;
      sum += j;
    }
  if (id == 5) goto end;
found:
  sum += 100;
  if (n-- > 2) goto again;
end:
  out[id] = sum;
}

//! run into_statements global 6
//!   int[6] -> 2 1 5 182 21 12
kernel void into_statements(global int *out) {
  int id = get_global_id(0), trail = 0, i = 1;
  if (id == 0) goto in_loop;
  if (id == 1) goto in_else;
  if (id == 2) goto in_case;
  for (i = 0; i < 2; i++) {
    if (id & 1) {
      trail = trail * 5 + 1;
      if (id == 5) goto in_else;
    in_loop:
      trail = trail * 5 + 2;
    } else {
      switch (i) {
      case 0: trail = trail * 5 + 3;
      in_case: trail = trail * 5 + 4;
      }
    in_else:
      trail++;
    }
  }
  out[id] = trail;
}

//! run irreducible global 4
//!   int[4] -> 455 1913 36905 155003
kernel void irreducible(global int *out) {
  int id = get_global_id(0), n = id + 3, trail = 0;
  if (id & 1) goto second;
first:
  trail = trail * 3 + 1;
second:
  trail = trail * 3 + 2;
  if (--n > 0) goto first;
  out[id] = trail;
}

//! run fall_through global 10
//!   int[10] -> 2100 6620 2221 1111 0 0 -1 -1 1099 2200
kernel void fall_through(global int *out) {
  int id = get_global_id(0), sum = 0;
  for (int turn = 0; turn < 2; turn++) {
    switch (id + turn) {
      int unreached;
    case 3: sum += 1;
    case 2: sum += 10;
    default: sum += 100;
    case 0: sum += 1000; break;
    case 4: case 5: continue;
    case 6 ... 8: if (turn) break; sum--;
    }
    switch ((long)id << 32) case 1L << 32: sum *= 2;
  }
  out[id] = sum;
}

//! run duff global 9
//!   int[9] -> 1..10
kernel void duff(global int *out) {
  int count = get_global_id(0) + 1, turns = (count + 3) / 4, done = 0;
  switch (count % 4) {
  case 0: do { done++;
  case 3: done++;
  case 2: done++;
  case 1: done++;
    } while (--turns > 0);
  }
  out[get_global_id(0)] = done;
}
