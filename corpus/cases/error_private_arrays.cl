//! error 'huge' has 800000
//! error bytes of private variables; the limit is 67108864
kernel void huge(global uint *out) {
    uint words[200000000];
    words[out[0]] = 1;
    out[0] = words[out[1]];
}
