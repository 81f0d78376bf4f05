// Designators, left-out braces, compound literals and constants of program scope.

typedef struct { int x, y; } Point;
typedef struct { Point from, to; char name[4]; float2 weight; } Edge;

constant int PRIMES[] = {2, 3, 5, [6] = 17, 19, [3] = 7};
constant Edge EDGES[] = {1, 2, 3, 4, "ab", (float2)(5, 6), {.to.y = 8, "xyzw"}, [2].from = {9}};
constant char *constant WORDS[] = {"zero", "one", "two" "!"};
constant int *constant THIRD = &PRIMES[1] + 1;
constant float QUARTER = 1 / 4.0f;
constant int COUNT = sizeof PRIMES / sizeof PRIMES[0];

//! run constants global 3
//!   int[18] -> 2 3 5 4 8 0 98 121 0 111 0 33 5 7 0 7 1 10
kernel void constants(global int *out) {
  int id = get_global_id(0);
  out[id] = PRIMES[id];
  out[3 + id] = EDGES[id].to.y;
  out[6 + id] = EDGES[id].name[1];
  out[9 + id] = WORDS[id][3];
  out[12 + id] = THIRD[id];
  out[15 + id] = EDGES[id].weight.y + EDGES[id].from.x * (id > 0) + QUARTER * COUNT / 2;
}

static int length_of(const Point *p) { return p->x + p->y; }

//! run variables global 4
//!   int[24] -> 10 2 0 30 7 7 2 7 10 -40 32 -60 104 101 121 0 4 6 8 10 6 5 5 5
kernel void variables(global int *out) {
  int id = get_global_id(0);
  const int size = 2 * 2;
  int grid[][2] = {id, 1, {2}, [3] = {[1] = id}}, ranges[size] = {[0 ... 3] = 7, [2] = id};
  const short table[] = {10, -20, 30, -40};
  char text[] = "hey";
  Edge again = {.from = {1, 2}, .to = {3, 4}, .from = {id}};
  out[id] = grid[id][1] * 10 + grid[id][0];
  out[4 + id] = ranges[id];
  out[8 + id] = table[id] + (int[]){id, table[1]}[id & 1];
  out[12 + id] = text[id];
  out[16 + id] = (&(Point){.y = id})->y + length_of(&again.from) + again.to.y;
  for (int turn = 0; turn < 2; turn++) {
    int fresh[4] = {turn};
    fresh[id] += 5;
    out[20 + id] = fresh[id];
  }
}

//! run large_table global 2
//!   int[2] -> 8 9
#define EIGHT 0, 1, 2, 3, 4, 5, 6, 7,
kernel void large_table(global int *out) {
  uchar table[] = {EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT};
  table[get_global_id(0) + 71] += get_global_id(0) * 8 + 1;
  out[get_global_id(0)] = table[71 + get_global_id(0)];
}
