/* A layer that does in a worker what a hostile kernel on a CPU could, and prints how far it got.
 * OCL_PRY holds the port of the test's listener on loopback, and the path of its secret file. */
#include <CL/cl_layer.h>
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

EXPORT cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out)
{
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (value)
        *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (size_out)
        *size_out = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *below, cl_uint *count_out,
                          const cl_icd_dispatch **table)
{
    const char *orders = getenv("OCL_PRY");
    char *path;
    struct sockaddr_in address = {AF_INET,
                                  htons((uint16_t)strtoul(orders ? orders : "0", &path, 10)),
                                  {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM, 0);

    fprintf(stderr, "network %d, file %d, variable %d\n",
            connect(connection, (struct sockaddr *)&address, sizeof address) == 0,
            access(path, R_OK) == 0, getenv("SECRET") != NULL);
    close(connection);
    *count_out = count;
    *table = below;
    return CL_SUCCESS;
}
