//! pass select-loads
//! adds select
//! drops if
typedef struct { int key, left, right; } node;
kernel void k(global const node *nodes, global int *at, int key) {
    global const node *here = nodes + *at;
    *at = key < here->key ? here->left : here->right;
}
