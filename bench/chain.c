/* Runs the hand-written sweep of chain_loop.h.
 * Usage: chain ITEMS POINTS FILE.csv. With one point, it is the program to record. */
#include "chain_loop.h"
#include "opencl.h"

int main(int argc, char **argv)
{
    FILE *results;
    long points;

    REQUIRE(argc == 4);
    points = strtol(argv[2], NULL, 10);
    results = fopen(argv[3], "w");
    REQUIRE(results);
    open_chain(strtoul(argv[1], NULL, 10));
    fputs("point,advance.gain,sum(last),status\n", results);
    for (long point = 0; point < points; point++)
        fprintf(results, "%ld,%ld,%.17g,ok\n", point, point + 1, run_chain((float)(point + 1)));
    return fclose(results) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
