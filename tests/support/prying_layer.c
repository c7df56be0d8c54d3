/* A layer that does in a worker what a hostile kernel on a CPU could, and prints how far it got.
 * OCL_PRY holds the port of the test's listener on loopback, and the path of its secret file. */
#include <CL/cl_layer.h>
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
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
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = target_dispatch;
    return CL_SUCCESS;
}
