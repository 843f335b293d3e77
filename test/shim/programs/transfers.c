/* Pitched copies and fills of every kind of memory, as calls, as graph nodes and in captures. */
#include "gate.h"
#include "support/text.h"

typedef enum { DEVICE, PINNED, MANAGED, REGISTERED, POOLED, PAGEABLE, MAPPED } Kind;
typedef enum { CALL, NODE, CAPTURE } Way;
static const char *const kind_names[] = {"device", "pinned", "managed", "registered", "pooled", "pageable", "mapped"};
static const char *const way_names[] = {"call", "node", "capture"};

enum { MOST = 4096 };
static CUstream stream;
static unsigned char expected[MOST];

static void prepare(void) {
  start();
  MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

/* The bytes begin in one mapping and end in the next. */
static CUdeviceptr across_mappings(size_t size) {
  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  size_t unit = 0;
  CUdeviceptr base = 0;
  MUST(cuMemGetAllocationGranularity(&unit, &properties, 0));
  MUST(cuMemAddressReserve(&base, 2 * unit, 0, 0, 0));
  for (size_t i = 0; i < 2; i++) {
    CUmemGenericAllocationHandle physical = 0;
    MUST(cuMemCreate(&physical, unit, &properties, 0));
    MUST(cuMemMap(base + i * unit, unit, 0, physical, 0));
    MUST(cuMemRelease(physical));
  }
  MUST(cuMemSetAccess(base, 2 * unit, &(CUmemAccessDesc){properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
  return base + unit - size / 8 * 4;
}

static CUdeviceptr allocate(Kind kind, size_t size) {
  static _Alignas(MOST) char pages[256][MOST];
  static size_t used;
  CUdeviceptr address = 0;
  switch (kind) {
  case DEVICE: MUST(cuMemAlloc_v2(&address, size)); return address;
  case PINNED: MUST(cuMemHostAlloc((void **)&address, size, 0)); return address;
  case MANAGED: MUST(cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL)); return address;
  case POOLED: MUST(cuMemAllocAsync(&address, size, stream)); return address;
  case MAPPED: return across_mappings(size);
  case REGISTERED: MUST(cuMemHostRegister_v2(pages[used], size, 0)); return (uintptr_t)pages[used++];
  default: return (uintptr_t)pages[used++];
  }
}

static unsigned char pattern(size_t offset, unsigned seed) { return (unsigned char)((offset * 7 + seed) % 251); }

/* What is written is then what `holds_expected` expects. */
static void write_pattern(CUdeviceptr address, size_t size, unsigned seed) {
  for (size_t i = 0; i < size; i++) expected[i] = pattern(i, seed);
  MUST(cuMemcpyAsync(address, (uintptr_t)expected, size, stream));
  MUST(cuStreamSynchronize(stream));
}

static bool holds_expected(CUdeviceptr address, size_t size) {
  unsigned char found[MOST];
  MUST(cuMemcpyAsync((uintptr_t)found, address, size, stream));
  MUST(cuStreamSynchronize(stream));
  return memcmp(found, expected, size) == 0;
}

static CUgraph begin(Way way) {
  CUgraph graph = NULL;
  if (way == NODE) MUST(cuGraphCreate(&graph, 0));
  if (way == CAPTURE) MUST(cuStreamBeginCapture_v2(stream, 0));
  return graph;
}

static CUgraphExec instantiate(CUgraph graph) {
  CUgraphExec executable = NULL;
  MUST(cuGraphInstantiateWithFlags(&executable, graph, 0));
  return executable;
}

/* Null for a call, which needs no launch. */
static CUgraphExec end(Way way, CUgraph graph) {
  if (way == CALL) return NULL;
  if (way == CAPTURE) MUST(cuStreamEndCapture(stream, &graph));
  CUgraphExec executable = instantiate(graph);
  MUST(cuGraphDestroy(graph));
  return executable;
}

static void launch_once(CUgraphExec executable) {
  MUST(cuGraphLaunch(executable, stream));
  MUST(cuStreamSynchronize(stream));
  MUST(cuGraphExecDestroy(executable));
}

typedef struct {
  size_t width, height, depth, from_pitch, to_pitch;
} Shape;

/* A slice has one row more than is copied, and the last row has no padding. */
static size_t offset_of(Shape shape, size_t pitch, size_t y, size_t z) { return (z * (shape.height + 1) + y) * pitch; }
static size_t size_of(Shape shape, size_t pitch) {
  return offset_of(shape, pitch, shape.height - 1, shape.depth - 1) + shape.width;
}

static CUDA_MEMCPY3D box(CUdeviceptr to, CUdeviceptr from, Shape shape) {
  return (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .srcDevice = from,
                         .srcPitch = shape.from_pitch,
                         .srcHeight = shape.height + 1,
                         .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                         .dstDevice = to,
                         .dstPitch = shape.to_pitch,
                         .dstHeight = shape.height + 1,
                         .WidthInBytes = shape.width,
                         .Height = shape.height,
                         .Depth = shape.depth};
}

static void expect_copy(Shape shape, unsigned seed) {
  for (size_t z = 0; z < shape.depth; z++)
    for (size_t y = 0; y < shape.height; y++)
      for (size_t x = 0; x < shape.width; x++)
        expected[offset_of(shape, shape.to_pitch, y, z) + x] =
            pattern(offset_of(shape, shape.from_pitch, y, z) + x, seed);
}

/* A graph's memory is written after it is instantiated, since only a launch may read or change it. */
static bool copies_rightly(CUdeviceptr to, CUdeviceptr from, Shape shape, Way way) {
  CUDA_MEMCPY3D copy = box(to, from, shape);
  CUgraph graph = begin(way);
  if (way == NODE) MUST(cuGraphAddMemcpyNode(&(CUgraphNode){0}, graph, NULL, 0, &copy, context));
  if (way == CAPTURE) MUST(cuMemcpy3DAsync_v2(&copy, stream));
  CUgraphExec executable = end(way, graph);
  write_pattern(from, size_of(shape, shape.from_pitch), 1);
  write_pattern(to, size_of(shape, shape.to_pitch), 2);
  if (way == CALL)
    MUST(cuMemcpy3DAsync_v2(&copy, stream));
  else
    launch_once(executable);
  expect_copy(shape, 1);
  return holds_expected(to, size_of(shape, shape.to_pitch));
}

static void try_copies(Kind to_kind, Kind from_kind) {
  static const Shape shapes[] = {{48, 1, 1, 48, 48}, {12, 5, 1, 256, 64}, {5, 3, 1, 7, 9}, {16, 3, 3, 32, 20}};
  printf("%s to %s:", kind_names[from_kind], kind_names[to_kind]);
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    CUdeviceptr to = allocate(to_kind, size_of(shapes[i], shapes[i].to_pitch));
    CUdeviceptr from = allocate(from_kind, size_of(shapes[i], shapes[i].from_pitch));
    for (Way way = CALL; way <= CAPTURE; way++)
      printf(" %s", copies_rightly(to, from, shapes[i], way) ? "ok" : way_names[way]);
  }
  printf("\n");
}

static void copies(void) {
  prepare();
  for (Kind to = DEVICE; to <= PAGEABLE; to++)
    for (Kind from = DEVICE; from <= PAGEABLE; from++) try_copies(to, from);
}

static CUresult fill_async(const CUDA_MEMSET_NODE_PARAMS *f) {
  if (f->elementSize == 1) return cuMemsetD2D8Async(f->dst, f->pitch, (uint8_t)f->value, f->width, f->height, stream);
  if (f->elementSize == 2) return cuMemsetD2D16Async(f->dst, f->pitch, (uint16_t)f->value, f->width, f->height, stream);
  return cuMemsetD2D32Async(f->dst, f->pitch, f->value, f->width, f->height, stream);
}

static size_t span_of(const CUDA_MEMSET_NODE_PARAMS *f) {
  return (f->height - 1) * f->pitch + f->width * f->elementSize;
}

static void expect_fill(const CUDA_MEMSET_NODE_PARAMS *f) {
  for (size_t y = 0; y < f->height; y++)
    for (size_t x = 0; x < f->width; x++)
      memcpy(expected + y * f->pitch + x * f->elementSize, &f->value, f->elementSize);
}

static bool fills_rightly(const CUDA_MEMSET_NODE_PARAMS *fill, size_t size, Way way) {
  CUgraph graph = begin(way);
  if (way == NODE) MUST(cuGraphAddMemsetNode(&(CUgraphNode){0}, graph, NULL, 0, fill, context));
  if (way == CAPTURE) MUST(fill_async(fill));
  CUgraphExec executable = end(way, graph);
  write_pattern(fill->dst, size, 3);
  if (way == CALL)
    MUST(fill_async(fill));
  else
    launch_once(executable);
  expect_fill(fill);
  return holds_expected(fill->dst, size);
}

static void try_fills(Kind kind) {
  static const CUDA_MEMSET_NODE_PARAMS fills[] = {
      {0, 48, 0x1020304, 4, 12, 1}, {0, 48, 0x1020304, 4, 12, 3}, {0, 128, 9, 1, 12, 5},         {0, 13, 9, 1, 5, 2},
      {0, 128, 0x102, 2, 12, 7},    {0, 128, 0, 4, 12, 4},        {0, 128, 0x1020304, 4, 12, 11}};
  for (int is_padded = 0; is_padded <= 1; is_padded++) {
    printf("%s, last row %s:", kind_names[kind], is_padded ? "padded" : "unpadded");
    for (size_t i = 0; i < COUNT_OF(fills); i++) {
      CUDA_MEMSET_NODE_PARAMS fill = fills[i];
      size_t size = is_padded ? fill.pitch * fill.height : span_of(&fill);
      fill.dst = allocate(kind, size);
      for (Way way = CALL; way <= CAPTURE; way++)
        printf(" %s", fills_rightly(&fill, size, way) ? "ok" : way_names[way]);
    }
    printf("\n");
  }
}

static void fills(void) {
  prepare();
  for (Kind kind = DEVICE; kind <= POOLED; kind++) try_fills(kind);
}

static void mappings(void) {
  prepare();
  try_copies(MAPPED, MAPPED);
  try_copies(MAPPED, PAGEABLE);
  try_copies(PINNED, MAPPED);
  try_copies(DEVICE, MAPPED);
  try_fills(MAPPED);
}

static bool launch_fills(CUgraphExec executable, const CUDA_MEMSET_NODE_PARAMS *fill) {
  write_pattern(fill->dst, 1024, 3);
  MUST(cuGraphLaunch(executable, stream));
  expect_fill(fill);
  return holds_expected(fill->dst, 1024);
}

static CUgraphNode only_node(CUgraph graph) {
  CUgraphNode nodes[2];
  size_t count = 2;
  MUST(cuGraphGetNodes(graph, nodes, &count));
  VALUE(count);
  return nodes[0];
}

static void describe_fill(CUgraphNode node) {
  CUgraphNodeType type = 0;
  CUDA_MEMSET_NODE_PARAMS f = {0};
  MUST(cuGraphNodeGetType(node, &type));
  MUST(cuGraphMemsetNodeGetParams(node, &f));
  printf("type %d: %zu by %zu of %x in %u bytes, pitch %zu\n", type, f.width, f.height, f.value, f.elementSize,
         f.pitch);
}

static CUgraph graph_of_fill(const CUDA_MEMSET_NODE_PARAMS *fill, Way way) {
  CUgraph graph = begin(way);
  if (way == NODE) MUST(cuGraphAddMemsetNode(&(CUgraphNode){0}, graph, NULL, 0, fill, context));
  if (way == CAPTURE) MUST(fill_async(fill));
  if (way == CAPTURE) MUST(cuStreamEndCapture(stream, &graph));
  return graph;
}

static void change_fill(Way way) {
  prepare();
  CUdeviceptr first = allocate(DEVICE, 1024), second = allocate(DEVICE, 1024);
  CUDA_MEMSET_NODE_PARAMS fill = {first, 128, 0x1020304, 4, 12, 5};
  CUgraphExecUpdateResultInfo info;
  CUgraph graph = graph_of_fill(&fill, way), clone = NULL;
  CUgraphNode node = only_node(graph);
  describe_fill(node);
  CUgraphExec executable = instantiate(graph);
  VALUE(launch_fills(executable, &fill));

  fill = (CUDA_MEMSET_NODE_PARAMS){second, 128, 0, 4, 12, 5};
  SHOW(cuGraphExecMemsetNodeSetParams(executable, node, &fill, context));
  VALUE(launch_fills(executable, &fill));
  fill = (CUDA_MEMSET_NODE_PARAMS){first, 128, 77, 4, 12, 5};
  SHOW(cuGraphMemsetNodeSetParams(node, &fill));
  SHOW(cuGraphExecUpdate_v2(executable, graph, &info));
  VALUE(launch_fills(executable, &fill));
  fill = (CUDA_MEMSET_NODE_PARAMS){second, 128, 78, 4, 12, 5};
  SHOW(cuGraphExecUpdate_v2(executable, graph_of_fill(&fill, way), &info));
  VALUE(launch_fills(executable, &fill));

  fill = (CUDA_MEMSET_NODE_PARAMS){first, 64, 0x506, 2, 3, 9};
  SHOW(cuGraphMemsetNodeSetParams(node, &fill));
  MUST(cuGraphClone(&clone, graph));
  MUST(cuGraphDestroy(graph));
  describe_fill(only_node(clone));
  VALUE(launch_fills(instantiate(clone), &fill));
}

static void changed_fill_node(void) { change_fill(NODE); }
static void changed_captured_fill(void) { change_fill(CAPTURE); }

static void changed_copy_node(void) {
  prepare();
  Shape shape = {12, 4, 1, 64, 32};
  size_t size = size_of(shape, shape.to_pitch);
  CUdeviceptr from = allocate(PAGEABLE, MOST), first = allocate(PAGEABLE, size), second = allocate(PAGEABLE, size);
  CUDA_MEMCPY3D copy = box(first, from, shape);
  CUgraph graph = begin(NODE);
  CUgraphNode node = NULL;
  CUgraphNodeType type = 0;
  MUST(cuGraphAddMemcpyNode(&node, graph, NULL, 0, &copy, context));
  MUST(cuGraphNodeGetType(only_node(graph), &type));
  VALUE(type);
  copy.dstDevice = second;
  SHOW(cuGraphMemcpyNodeSetParams(node, &copy));
  write_pattern(from, MOST, 1);
  write_pattern(second, size, 2);
  launch_once(instantiate(graph));
  expect_copy(shape, 1);
  VALUE(holds_expected(second, size));
}

/* The source is changed after each upload, while the stream has yet to reach any of them. */
static void small_uploads(void) {
  enum { COUNT = 200 };
  prepare();
  Shape shape = {12, 5, 1, 256, 64};
  size_t size = size_of(shape, shape.to_pitch);
  CUdeviceptr words = allocate(DEVICE, COUNT * sizeof(unsigned)), rows = allocate(DEVICE, size);
  unsigned char *source = (unsigned char *)allocate(PAGEABLE, MOST);
  write_pattern((uintptr_t)source, MOST, 1);
  write_pattern(rows, size, 2);
  close_gate(stream);
  for (unsigned i = 0; i < COUNT; i++) MUST(cuMemcpyHtoDAsync_v2(words + i * sizeof i, &i, sizeof i, stream));
  CUDA_MEMCPY3D copy = box(rows, (uintptr_t)source, shape);
  MUST(cuMemcpy3DAsync_v2(&copy, stream));
  memset(source, 0, MOST);
  VALUE(open_gate());
  expect_copy(shape, 1);
  VALUE(holds_expected(rows, size));
  for (unsigned i = 0; i < COUNT; i++) memcpy(expected + i * sizeof i, &i, sizeof i);
  VALUE(holds_expected(words, COUNT * sizeof(unsigned)));
}

/* More than any driver sets aside, so some must wait, and the room is used again. */
static void many_uploads(void) {
  enum { COUNT = 300, SIZE = 60000 };
  static unsigned char source[SIZE];
  prepare();
  CUdeviceptr to = allocate(DEVICE, (size_t)COUNT * SIZE);
  MUST(cuMemsetD8Async(to, 0, (size_t)COUNT * SIZE, stream));
  for (size_t i = 0; i < COUNT; i++) {
    memset(source, (int)i, SIZE);
    MUST(cuMemsetD8Async(to + i * SIZE, 255, SIZE, stream));
    MUST(cuMemcpyHtoDAsync_v2(to + i * SIZE, source, SIZE, stream));
  }
  int right = 0;
  for (size_t i = 0; i < COUNT; i++) {
    memset(expected, (int)i, MOST);
    right += holds_expected(to + (i + 1) * SIZE - MOST, MOST);
  }
  VALUE(right);
}

MAIN(SECTION(copies), SECTION(fills), SECTION(mappings), SECTION(changed_fill_node), SECTION(changed_captured_fill),
     SECTION(changed_copy_node), SECTION(small_uploads), SECTION(many_uploads))
