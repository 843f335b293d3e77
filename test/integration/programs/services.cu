// printf, assert, new and delete, textures and surfaces, as a program for NVIDIA's runtime writes them.
#include "report.cuh"

#include <cassert>

constexpr int WIDTH = 8, HEIGHT = 4;

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};

struct alignas(64) Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};

__global__ void build(Shape **shapes) { shapes[threadIdx.x] = new Square(threadIdx.x + 1); }

__global__ void measure(Shape **shapes) {
  Shape *shape = shapes[threadIdx.x];
  printf("%s %u has area %d, %.2f%% of %lld; aligned %d\n", "square", threadIdx.x, shape->area(), shape->area() / 0.16,
         16ll, (size_t)shape % 64 == 0);
  delete shape;
}

__global__ void paint(cudaSurfaceObject_t surface) {
  uchar4 colour = make_uchar4(threadIdx.x * 31, threadIdx.y * 67, threadIdx.x ^ 5, 255);
  surf2Dwrite(colour, surface, threadIdx.x * sizeof colour, threadIdx.y);
}

__global__ void sample(cudaTextureObject_t picture, cudaTextureObject_t table, cudaTextureObject_t volume) {
  float at = threadIdx.x * 0.37f - 0.4f;
  float4 colour = tex2D<float4>(picture, at, 0.3f);
  float2 entry = tex1Dfetch<float2>(table, (int)threadIdx.x * 7 - 1);
  printf("%a %a %a %a | %g %g | %a\n", colour.x, colour.y, colour.z, colour.w, entry.x, entry.y,
         tex3D<float>(volume, 3 * at, 1.2f, 0.9f));
}

// The message names a file and a line, which must not depend on where this is built.
#line 100 "services.cu"
__global__ void check(unsigned limit) { assert(threadIdx.x < limit); }

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc sampling = {}) {
  cudaTextureObject_t texture;
  MUST(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

static cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

static void images() {
  float ramp[2 * HEIGHT * WIDTH];
  for (int i = 0; i < 2 * HEIGHT * WIDTH; i++) ramp[i] = i * i / 3.0f;

  cudaArray_t picture, volume;
  cudaChannelFormatDesc bytes = cudaCreateChannelDesc<uchar4>(), floats = cudaCreateChannelDesc<float>();
  MUST(cudaMallocArray(&picture, &bytes, WIDTH, HEIGHT, cudaArraySurfaceLoadStore));
  cudaResourceDesc canvas = resource_of(picture);
  cudaSurfaceObject_t surface;
  MUST(cudaCreateSurfaceObject(&surface, &canvas));
  paint<<<1, dim3(WIDTH, HEIGHT)>>>(surface);
  MUST(cudaDestroySurfaceObject(surface));
  unsigned corner[2][2];
  MUST(cudaMemcpy2DToArray(picture, 28, 3, "abcd", 4, 4, 1, cudaMemcpyHostToDevice));
  MUST(cudaMemcpy2DFromArray(corner, 8, picture, 24, 2, 8, 2, cudaMemcpyDeviceToHost));
  printf("corner %x %x %x %x\n", corner[0][0], corner[0][1], corner[1][0], corner[1][1]);

  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(WIDTH, HEIGHT, 2);
  MUST(cudaMalloc3DArray(&volume, &floats, copy.extent));
  copy.srcPtr = make_cudaPitchedPtr(ramp, WIDTH * sizeof(float), WIDTH, HEIGHT);
  copy.dstArray = volume;
  copy.kind = cudaMemcpyHostToDevice;
  MUST(cudaMemcpy3D(&copy));

  cudaResourceDesc table = {cudaResourceTypeLinear};
  MUST(cudaMalloc(&table.res.linear.devPtr, sizeof ramp));
  MUST(cudaMemcpy(table.res.linear.devPtr, ramp, sizeof ramp, cudaMemcpyHostToDevice));
  table.res.linear.desc = cudaCreateChannelDesc<float2>();
  table.res.linear.sizeInBytes = sizeof ramp;

  cudaTextureDesc smooth = {{cudaAddressModeBorder, cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  cudaTextureDesc tiled = {
      {cudaAddressModeMirror, cudaAddressModeWrap}, cudaFilterModeLinear, cudaReadModeNormalizedFloat};
  tiled.normalizedCoords = 1;
  cudaTextureObject_t textures[] = {texture_of(canvas, tiled), texture_of(table),
                                    texture_of(resource_of(volume), smooth)};
  sample<<<1, 6>>>(textures[0], textures[1], textures[2]);
  MUST(cudaDeviceSynchronize());

  cudaTextureDesc kept;
  MUST(cudaGetTextureObjectTextureDesc(&kept, textures[0]));
  VALUE(kept.readMode);
  SHOW(cudaCreateTextureObject(textures, &canvas, &smooth, nullptr));
  for (cudaTextureObject_t texture : textures) MUST(cudaDestroyTextureObject(texture));
  MUST(cudaFreeArray(picture));
  MUST(cudaFreeArray(volume));
}

int main() {
  Shape **shapes;
  MUST(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 5 << 20));
  MUST(cudaMalloc(&shapes, 4 * sizeof *shapes));
  build<<<1, 4>>>(shapes);
  measure<<<1, 4>>>(shapes);
  MUST(cudaDeviceSynchronize());
  images();
  check<<<1, 3>>>(2);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMalloc(&shapes, 8));
}
