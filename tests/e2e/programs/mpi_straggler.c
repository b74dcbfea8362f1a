/* Usage: mpi_straggler STEPS LATE_RANK. That rank dawdles before every collective. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DAWDLE_US 100000

int main(int argc, char **argv)
{
	int rank;
	int sum = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
		if (rank == strtol(argv[2], NULL, 10))
			usleep(DAWDLE_US);
		MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	}
	if (!rank)
		printf("sum %d\n", sum);
	return MPI_Finalize();
}
