// The everyday runtime API, printing only what any GPU must agree on.
#include "report.cuh"

#include <cooperative_groups.h>
#include <new>
#include <thread>

__device__ int total = 5;
__constant__ int weights[4];
__managed__ int visits = 1;

__global__ void add(int *data, int amount) { data[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

__global__ void weigh(const int *data) {
  atomicAdd(&total, data[threadIdx.x] * weights[threadIdx.x % 4]);
  if (threadIdx.x == 0) visits++;
}

__global__ void reverse(int *data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

// Each block reads what the next one wrote, three times over.
__global__ void rotate(int *data) {
  auto grid = cooperative_groups::this_grid();
  for (int round = 0; round < 3; round++) {
    int next = data[(grid.thread_rank() + blockDim.x) % grid.size()];
    grid.sync();
    data[grid.thread_rank()] = next + 1;
    grid.sync();
  }
}

struct Shape {
  __device__ virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};

struct Triangle : Square {
  using Square::Square;
  __device__ int area() const override { return side * side / 2; }
};

__global__ void build(Square *shapes) {
  if (threadIdx.x % 2)
    new (shapes + threadIdx.x) Triangle(threadIdx.x + 3);
  else
    new (shapes + threadIdx.x) Square(threadIdx.x + 3);
}

__global__ void measure(Square *shapes, int *areas) {
  areas[threadIdx.x] = static_cast<Shape *>(shapes + threadIdx.x)->area();
}

__global__ void fail() { __trap(); }

constexpr int COUNT = 128;

static int *counting() {
  int host[COUNT], *data;
  for (int i = 0; i < COUNT; i++) host[i] = i;
  MUST(cudaMalloc(&data, sizeof host));
  MUST(cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice));
  return data;
}

static void print(const char *label, const int *data) {
  int host[COUNT];
  MUST(cudaMemcpy(host, data, sizeof host, cudaMemcpyDefault));
  printf("%s: %d %d %d ... %d\n", label, host[0], host[1], host[2], host[COUNT - 1]);
}

static void symbols() {
  int *data = counting(), sum = 0, values[] = {1, 10, 100, 1000};
  MUST(cudaMemcpyToSymbol(weights, values, sizeof values));
  visits += 10;
  weigh<<<1, COUNT>>>(data);
  MUST(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  MUST(cudaDeviceSynchronize());
  VALUE(sum);
  VALUE(visits);
  MUST(cudaFree(data));
}

static void launches() {
  int *data = counting(), blocks = 0, grid = 0, block = 0;
  cudaFuncAttributes attributes;
  MUST(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  MUST(cudaFuncGetAttributes(&attributes, reverse));
  VALUE(attributes.maxDynamicSharedSizeBytes);
  reverse<<<1, COUNT, 60000>>>(data);
  print("reversed", data);
  cudaLaunchConfig_t config = {dim3(2), dim3(COUNT / 2)};
  MUST(cudaLaunchKernelEx(&config, add, data, 1000));
  void *arguments[] = {&data};
  MUST(cudaLaunchCooperativeKernel((void *)rotate, 4, COUNT / 4, arguments));
  print("rotated", data);
  MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  MUST(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add));
  VALUE(blocks > 0 && grid > 0 && block >= 32);
  const char *name = nullptr;
  MUST(cudaFuncGetName(&name, (void *)add));
  puts(name);

  Square *shapes;
  MUST(cudaMalloc(&shapes, COUNT * sizeof(Square)));
  build<<<1, COUNT>>>(shapes);
  measure<<<1, COUNT>>>(shapes, data);
  print("areas", data);
}

static void memory() {
  int *managed, *pinned, *pooled, *mapped;
  alignas(4096) static int registered[COUNT];
  cudaStream_t stream;
  MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  MUST(cudaMallocManaged(&managed, sizeof registered));
  MUST(cudaMallocHost(&pinned, sizeof registered));
  MUST(cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped));
  MUST(cudaHostGetDevicePointer(&mapped, registered, 0));
  MUST(cudaMallocAsync(&pooled, sizeof registered, stream));
  const void *kinds[] = {&stream, managed, pinned, registered, pooled};
  for (const void *pointer : kinds) {
    cudaPointerAttributes attributes;
    MUST(cudaPointerGetAttributes(&attributes, pointer));
    printf("type %d on device %d\n", attributes.type, attributes.device);
  }
  for (int i = 0; i < COUNT; i++) managed[i] = 2 * i;
  add<<<1, COUNT, 0, stream>>>(managed, 1);
  MUST(cudaMemcpyAsync(pooled, managed, sizeof registered, cudaMemcpyDefault, stream));
  add<<<1, COUNT, 0, stream>>>(pooled, 1000);
  MUST(cudaMemcpyAsync(pinned, pooled, sizeof registered, cudaMemcpyDeviceToHost, stream));
  MUST(cudaFreeAsync(pooled, stream));
  add<<<1, COUNT, 0, stream>>>(mapped, 7);
  MUST(cudaLaunchHostFunc(stream, [](void *data) { printf("host function sees %d\n", ((int *)data)[5]); }, pinned));
  MUST(cudaStreamSynchronize(stream));
  VALUE(registered[COUNT - 1]);
  MUST(cudaHostUnregister(registered));
  MUST(cudaFreeHost(pinned));
  MUST(cudaFree(managed));
  MUST(cudaStreamDestroy(stream));

  char volume[3][4][10], plane[12][10];
  for (size_t i = 0; i < sizeof volume; i++) ((char *)volume)[i] = (char)i;
  cudaMemcpy3DParms copy = {};
  MUST(cudaMalloc3D(&copy.dstPtr, make_cudaExtent(10, 4, 3)));
  MUST(cudaMemset3D(copy.dstPtr, 99, make_cudaExtent(10, 4, 3)));
  copy.srcPtr = make_cudaPitchedPtr(volume, 10, 10, 4);
  copy.dstPos = make_cudaPos(2, 1, 1);
  copy.extent = make_cudaExtent(5, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  MUST(cudaMemcpy3D(&copy));
  MUST(cudaMemcpy2D(plane, 10, copy.dstPtr.ptr, copy.dstPtr.pitch, 10, 12, cudaMemcpyDeviceToHost));
  printf("pitched: %d %d %d %d\n", plane[0][0], plane[5][2], plane[10][6], plane[10][7]);
}

static void graphs() {
  int *data = counting(), amount = 300;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec = nullptr;
  MUST(cudaStreamCreate(&stream));
  for (int step : {1, 20}) {
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<2, COUNT / 2, 0, stream>>>(data, step);
    MUST(cudaMemsetAsync(data, 0, sizeof(int), stream));
    MUST(cudaStreamEndCapture(stream, &graph));
    cudaGraphExecUpdateResultInfo update;
    MUST(exec ? cudaGraphExecUpdate(exec, graph, &update) : cudaGraphInstantiate(&exec, graph));
    MUST(cudaGraphLaunch(exec, stream));
    MUST(cudaStreamSynchronize(stream));
    print("captured", data);
  }
  cudaGraphNode_t root, kernel, copy;
  size_t count = 1;
  cudaKernelNodeParams params = {};
  MUST(cudaGraphGetRootNodes(graph, &root, &count));
  MUST(cudaGraphKernelNodeGetParams(root, &params));
  VALUE(params.func == (void *)add && *(int *)params.kernelParams[1] == 20);

  void *arguments[] = {&data, &amount};
  params.kernelParams = arguments;
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &params));
  MUST(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, data, data + 2, sizeof(int), cudaMemcpyDeviceToDevice));
  MUST(cudaGraphInstantiate(&exec, graph));
  MUST(cudaGraphLaunch(exec, stream));
  amount = 4000;
  MUST(cudaGraphExecKernelNodeSetParams(exec, kernel, &params));
  MUST(cudaGraphLaunch(exec, stream));
  MUST(cudaStreamSynchronize(stream));
  print("built", data);
}

static void mistakes() {
  int *data = counting();
  add<<<1, 2048>>>(data, 1);
  VALUE(cudaGetLastError() != cudaSuccess);
  SHOW(cudaGetLastError());
  SHOW(cudaSetDevice(99));
  SHOW(cudaMemcpy(data, data, 1 << 20, cudaMemcpyDeviceToDevice));
  SHOW(cudaMalloc(&data, 1ULL << 50));
  data = counting();
  SHOW(cudaFree(data));
  SHOW(cudaFree(data));
}

int main() {
  cudaDeviceProp properties;
  MUST(cudaGetDeviceProperties(&properties, 0));
  VALUE(properties.warpSize);
  VALUE(properties.sharedMemPerBlock);
  launches();
  std::thread(memory).join();
  graphs();
  mistakes();
  MUST(cudaDeviceReset());
  symbols();
  fail<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMalloc((void **)&properties, 4));
  SHOW(cudaGetLastError());
}
