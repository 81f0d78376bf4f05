constant sampler_t LINEAR = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// Blurs a picture toward its corner.
kernel void zoom_blur(read_only image2d_t picture, global float *out) {
    float2 at = (float2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int i = 0; i < 8; i++)
        sum += read_imagef(picture, LINEAR, at * (1 - i / 256.0f));
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = dot(sum, (float4)(0.03125f));
}

// Averages a volume along slanted rays.
kernel void march(read_only image3d_t volume, global float *out) {
    float4 at = (float4)(get_global_id(0) * 0.25f, get_global_id(1) * 0.25f, 0, 0);
    float sum = 0;
    for (int i = 0; i < 128; i++, at += (float4)(0.125f, 0.0625f, 0.75f, 0))
        sum += read_imagef(volume, LINEAR, at).x;
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum / 128;
}
