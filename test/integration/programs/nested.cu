// Dynamic parallelism: the order of launches from the device, the device runtime's calls, and their errors.
#include <cstdio>
#include <cub/device/device_reduce.cuh>

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))

__device__ char trail[256];
__device__ int length, total, values[4096];

__global__ void mark(char letter) { trail[atomicAdd(&length, 1)] = letter; }
__global__ void count() { atomicAdd(&total, 1); }
__global__ void print_total() { printf("total %d\n", total); }
__global__ void __launch_bounds__(64) bounded() {}

static void finish(const char *title) {
  cudaError_t status = cudaDeviceSynchronize();
  char text[256] = "";
  int sum = 0, zero = 0;
  cudaMemcpyFromSymbol(text, trail, sizeof text);
  cudaMemcpyFromSymbol(&sum, total, 4);
  printf("== %s: %s, trail '%s', total %d\n", title, cudaGetErrorName(status), text, sum);
  cudaMemcpyToSymbol(trail, (const char[256]){}, sizeof text);
  cudaMemcpyToSymbol(length, &zero, 4);
  cudaMemcpyToSymbol(total, &zero, 4);
}

__global__ void family(char first) {
  mark<<<1, 1, 0, cudaStreamTailLaunch>>>(first + 1);
  mark<<<1, 1>>>(first);
}

__global__ void ordered() {
  family<<<1, 1, 0, cudaStreamTailLaunch>>>('f');
  print_total<<<1, 1, 0, cudaStreamTailLaunch>>>();
  mark<<<1, 1, 0, cudaStreamTailLaunch>>>('h');
  count<<<3, 5, 0, cudaStreamFireAndForget>>>();
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  family<<<1, 1, 0, first>>>('a');
  mark<<<1, 1, 0, first>>>('c');
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event, 0);
  family<<<1, 1, 0, second>>>('d');
  printf("the streams differ: %d\n", first != second);
  cudaEventDestroy(event);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}

__global__ void tree(int depth) {
  atomicAdd(&total, 1);
  if (depth > 0) tree<<<1, 2>>>(depth - 1);
}

__global__ void chain(int left, bool is_tail) {
  total++;
  if (left > 0) chain<<<1, 1, 0, is_tail ? cudaStreamTailLaunch : 0>>>(left - 1, is_tail);
}

struct Wide {
  char tag;
  double4 numbers[100];
};

__global__ void take(char small, Wide wide, short last) {
  extern __shared__ int shared[];
  int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  shared[thread] = wide.numbers[99].w;
  __syncthreads();
  atomicAdd(&total, shared[23 - thread]);
  if (thread + blockIdx.x + blockIdx.y + blockIdx.z == 0) printf("%c %c %d\n", small, wide.tag, last);
}

__global__ void give() {
  Wide wide = {'w'};
  wide.numbers[99].w = threadIdx.x + 1;
  take<<<dim3(1, 2, 3), dim3(2, 3, 4), 96>>>('s', wide, -7);
}

// The calls that the PTX guide documents for other compilers.
__global__ void by_hand() {
  char *early = (char *)cudaGetParameterBuffer(1, 1), *late = (char *)cudaGetParameterBuffer(1, 1);
  *early = 'y';
  *late = 'x';
  SHOW(cudaLaunchDevice((void *)mark, late, 1, 1, 0, 0));
  SHOW(cudaLaunchDevice((void *)mark, early, 1, 1, 0, 0));
  SHOW(cudaLaunchDevice((void *)count, nullptr, 2, 2, 0, 0));
}

__global__ void print_values(int size) {
  for (int i = 0; i < size; i++) printf("%x%c", values[i], i + 1 < size ? ' ' : '\n');
}

__global__ void release(void *block) { SHOW(cudaFree(block)); }

__global__ void transfers() {
  int *block = nullptr;
  SHOW(cudaMalloc(&block, 64));
  for (int i = 0; i < 16; i++) block[i] = i + 1;
  for (int i = 0; i < 30; i++) values[i] = -1;
  SHOW(cudaMemsetAsync(values, 0x100, 5));
  SHOW(cudaMemcpyAsync(values + 2, block + 4, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyAsync(values, block, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemset2DAsync(values + 4, 8, 0, 1, 2));
  SHOW(cudaMemcpy2DAsync(values + 8, 8, block, 16, 4, 2, cudaMemcpyDefault));
  SHOW(cudaMemset3DAsync({values + 12, 4, 4, 3}, 0, {2, 2, 2}));
  cudaMemcpy3DParms box = {};
  box.srcPtr = {block, 8, 8, 3};
  box.srcPos = {4, 1, 0};
  box.dstPtr = {values + 18, 8, 8, 2};
  box.dstPos = {0, 0, 1};
  box.extent = {4, 2, 2};
  box.kind = cudaMemcpyDeviceToDevice;
  SHOW(cudaMemcpy3DAsync(&box));
  SHOW(cudaMemcpyAsync(values, values + 28, 4, cudaMemcpyDeviceToDevice, cudaStreamTailLaunch));
  print_values<<<1, 1>>>(30);
  print_values<<<1, 1, 0, cudaStreamTailLaunch>>>(2);
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(block);
}

#define TRY_LAUNCH(kernel, ...)                                                                                        \
  (kernel<<<__VA_ARGS__>>>(), printf("%s: %d\n", #kernel " " #__VA_ARGS__, cudaGetLastError()))

__global__ void mistakes() {
  TRY_LAUNCH(count, 0, 1);
  TRY_LAUNCH(count, 1, 0);
  TRY_LAUNCH(count, 1, 1025);
  TRY_LAUNCH(count, 1, dim3(32, 33));
  TRY_LAUNCH(count, 1, dim3(1, 1, 65));
  TRY_LAUNCH(count, 1, dim3(65536, 65536));
  TRY_LAUNCH(count, dim3(1, 65536), 1);
  TRY_LAUNCH(count, 1u << 31, 1);
  TRY_LAUNCH(count, 1, 1, 49152);
  TRY_LAUNCH(count, 1, 1, 49153);
  TRY_LAUNCH(count, 1, 1, 1 << 20);
  TRY_LAUNCH(bounded, 1, 64);
  TRY_LAUNCH(bounded, 1, 65);
  cudaStream_t stream;
  cudaEvent_t event;
  void *block = &block;
  SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDefault));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  SHOW(cudaEventRecord(event, cudaStreamTailLaunch));
  SHOW(cudaEventRecord(event, cudaStreamFireAndForget));
  SHOW(cudaEventRecord(event, 0));
  SHOW(cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
  SHOW(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
  SHOW(cudaStreamWaitEvent(0, event, 1));
  SHOW(cudaMemcpyAsync(values, values + 1, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DAsync(values, 4, values + 8, 4, 8, 2, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemset2DAsync(values, 4, 0, 8, 2));
  SHOW(cudaMalloc(&block, 0));
  SHOW(cudaMalloc(&block, 1ull << 40));
  SHOW(cudaFree(nullptr));
  SHOW(cudaPeekAtLastError());
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
  printf("%s\n", cudaGetErrorString(cudaGetLastError()));
}

__noinline__ __device__ void fail_if(bool condition) { count<<<1, condition ? 0 : 1>>>(); }

__global__ void own_errors() {
  fail_if(threadIdx.x % 3 == 0);
  __syncthreads();
  if (cudaGetLastError() != cudaSuccess) atomicAdd(&total, 1000);
}

struct Answers {
  int device, devices, multiprocessors, blocks[3];
  size_t limits[4];
  cudaFuncAttributes attributes;
};

__global__ void tiled() {
  __shared__ int tile[1000];
  tile[threadIdx.x] = total;
  __syncthreads();
  total = tile[1];
}

__host__ __device__ void ask(Answers *a) {
  cudaGetDevice(&a->device);
  cudaGetDeviceCount(&a->devices);
  cudaDeviceGetAttribute(&a->multiprocessors, cudaDevAttrMultiProcessorCount, a->device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&a->blocks[0], tiled, 200, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&a->blocks[1], tiled, 64, 30000);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&a->blocks[2], bounded, 128, 0);
  cudaDeviceGetLimit(&a->limits[0], cudaLimitStackSize);
  cudaDeviceGetLimit(&a->limits[1], cudaLimitPrintfFifoSize);
  cudaDeviceGetLimit(&a->limits[2], cudaLimitMallocHeapSize);
  cudaDeviceGetLimit(&a->limits[3], cudaLimitDevRuntimePendingLaunchCount);
  cudaFuncGetAttributes(&a->attributes, tiled);
}

__global__ void questions(Answers host) {
  Answers own;
  memset(&own, 0x55, sizeof own);
  ask(&own);
#define SAME(field) printf("%s is the host's: %d\n", #field, own.field == host.field)
  SAME(device), SAME(devices), SAME(multiprocessors), SAME(blocks[0]), SAME(blocks[1]), SAME(blocks[2]);
  SAME(limits[0]), SAME(limits[1]), SAME(limits[2]), SAME(limits[3]);
  SAME(attributes.sharedSizeBytes), SAME(attributes.constSizeBytes), SAME(attributes.localSizeBytes);
  SAME(attributes.maxThreadsPerBlock), SAME(attributes.numRegs), SAME(attributes.ptxVersion);
  SAME(attributes.binaryVersion);
  SHOW(cudaGetLastError());
  int value;
  size_t size;
  cudaFuncCache cache;
  SHOW(cudaDeviceGetCacheConfig(&cache));
  SHOW(cache);
  SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)5000, 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceGetLimit(&size, (cudaLimit)99));
}

__global__ void opted_in() { TRY_LAUNCH(count, 1, 1, 50000); }

__global__ void reduce(char *scratch, size_t size) {
  for (int i = 0; i < 4096; i++) values[i] = i;
  SHOW(cub::DeviceReduce::Sum(scratch, size, values, &total, 4096));
}

__global__ void many(int each) {
  for (int i = 0; i < each; i++) count<<<1, 1, 0, cudaStreamFireAndForget>>>();
}

__global__ void stop() { __trap(); }
__global__ void doomed() { stop<<<1, 1>>>(); }

__global__ void fills() {
  cudaMemsetAsync(values, 0x101, 5);
  cudaMemset2DAsync(values + 2, 8, 2, 1, 2);
  cudaMemset3DAsync({values + 6, 4, 4, 3}, 3, {2, 2, 2});
  print_values<<<1, 1>>>(12);
}

int main() {
  setvbuf(stdout, nullptr, _IONBF, 0);
  // Not recorded, as NVIDIA's fills from the device write zeros whatever the value.
  if (getenv("FILLS")) {
    fills<<<1, 1>>>();
    return cudaDeviceSynchronize();
  }
  ordered<<<1, 1>>>();
  mark<<<1, 1>>>('i');
  finish("order");
  tree<<<1, 2>>>(4);
  finish("tree");
  chain<<<1, 1>>>(40, false);
  chain<<<1, 1>>>(2100, true);
  finish("chains");
  give<<<1, 2>>>();
  finish("parameters");
  by_hand<<<1, 1>>>();
  finish("by hand");
  transfers<<<1, 1>>>();
  finish("transfers");
  mistakes<<<1, 1>>>();
  finish("mistakes");
  own_errors<<<2, 40>>>();
  finish("each thread's own error");
  Answers answers = {};
  ask(&answers);
  questions<<<1, 1>>>(answers);
  finish("questions");
  cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000);
  opted_in<<<1, 1>>>();
  finish("more shared memory");
  char *scratch = nullptr;
  cudaMalloc(&scratch, 1 << 20);
  reduce<<<1, 1>>>(scratch, 1 << 20);
  finish("CUB");
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 16384));
  many<<<3, 100>>>(10);
  finish("many");

  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams) cudaStreamCreate(&stream), tree<<<1, 2, 0, stream>>>(2);
  finish("two streams");
  int zero = 0;
  void *arguments[] = {&zero};
  SHOW(cudaLaunchCooperativeKernel((void *)tree, 1, 1, arguments));
  cudaGetLastError();
  finish("cooperative");

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  family<<<1, 1, 0, streams[0]>>>('a');
  mark<<<1, 1, 0, streams[0]>>>('c');
  SHOW(cudaStreamEndCapture(streams[0], &graph));
  SHOW(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 2; i++) SHOW(cudaGraphLaunch(executable, streams[1]));
  finish("graph");

  doomed<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}
