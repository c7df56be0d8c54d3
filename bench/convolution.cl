/* A 2D convolution with the usual things to tune. Each work-item computes tile_x by tile_y pixels,
 * and with `staged` its work-group first copies their surroundings to local memory. */
#ifndef block_size_x
#define block_size_x 16
#define block_size_y 4
#define tile_x 1
#define tile_y 1
#define staged 0
#endif

#define SIDE 512
#define TAPS 9
#define PITCH (SIDE + TAPS - 1)
#define WIDTH (block_size_x * tile_x)
#define HEIGHT (block_size_y * tile_y)

kernel void convolve(global float *out, global const float *in, constant float *taps)
{
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * WIDTH, top = get_group_id(1) * HEIGHT;
    float sums[tile_y][tile_x] = {{0}};

#if staged
    local float near[HEIGHT + TAPS - 1][WIDTH + TAPS - 1];

    for (int i = y; i < HEIGHT + TAPS - 1; i += block_size_y)
        for (int j = x; j < WIDTH + TAPS - 1; j += block_size_x)
            near[i][j] = in[(top + i) * PITCH + left + j];
    barrier(CLK_LOCAL_MEM_FENCE);
#define PIXEL(i, j) near[i][j]
#else
#define PIXEL(i, j) in[(top + (i)) * PITCH + left + (j)]
#endif
    for (int i = 0; i < TAPS; i++)
        for (int j = 0; j < TAPS; j++)
            for (int v = 0; v < tile_y; v++)
                for (int u = 0; u < tile_x; u++)
                    sums[v][u] += taps[i * TAPS + j] *
                                  PIXEL(y + v * block_size_y + i, x + u * block_size_x + j);
    for (int v = 0; v < tile_y; v++)
        for (int u = 0; u < tile_x; u++)
            out[(top + y + v * block_size_y) * SIDE + left + x + u * block_size_x] = sums[v][u];
}
