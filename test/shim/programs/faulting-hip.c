/* Goes in front of the simulator's HIP, where an illegal address would end the process. Its first kernel faults as on
   HIP 7: the queue stops, and every later call answers with the error. */
enum { SUCCESS = 0, ILLEGAL_ADDRESS = 700 };

static int fault = SUCCESS;

int hipModuleLaunchKernel(void) {
  int earlier = fault;
  fault = ILLEGAL_ADDRESS;
  return earlier;
}

int hipStreamSynchronize(void) { return fault; }
