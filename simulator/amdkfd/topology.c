#include "amdkfd/topology.h"
#include "amdkfd/gpus.h"
#include "support/host.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_FILE = 4096, AMD_VENDOR = 0x1002, FIRST_SIMD_ID = 0x1000, PCIE_LINK = 2, LINK_ENABLED = 1 };
enum { HOST_HEAP = 0, MAPPABLE_VRAM_HEAP = 1, DATA_CACHE_OF_GPU = 9 };

/* Bits of a GPU's `capability`. */
enum {
  WATCH_POINTS = 0x280,
  DOORBELL_2 = 2 << 12,
  TRAP_DEBUGGING = 0x38000,
  SRAM_ECC = 1 << 26,
  SHARED_VIRTUAL_MEMORY = 1 << 27,
};

static const unsigned CACHE_KIB[] = {32, 6144};

#define PUT(name, value) (void)fprintf(file, #name " %" PRIu64 "\n", (uint64_t)(value))

static void write_processor(FILE *file) {
  PUT(cpu_cores_count, sysconf(_SC_NPROCESSORS_ONLN));
  PUT(simd_count, 0);
  PUT(mem_banks_count, 1);
  PUT(caches_count, 0);
  PUT(io_links_count, gpu_count());
  PUT(p2p_links_count, 0);
  PUT(cpu_core_id_base, 0);
  PUT(max_engine_clk_ccompute, 3000);
}

/* gfx90a is 90010: the last two characters of a name are hexadecimal digits. */
static unsigned version_of(const Target *target) {
  unsigned digits = (unsigned)strtoul(target->name + strlen("gfx"), NULL, 16);
  return ((digits >> 12) * 10 + (digits >> 8 & 15)) * 10000 + (digits >> 4 & 15) * 100 + (digits & 15);
}

/* An RDNA multiprocessor is two compute units. */
static void write_shape(FILE *file, const Generation *generation) {
  unsigned units_in_multiprocessor = generation->gfx9 ? 1 : 2, arrays = 2;
  PUT(simd_count, multiprocessor_count() * SIMDS_PER_MULTIPROCESSOR);
  PUT(simd_id_base, FIRST_SIMD_ID);
  PUT(simd_per_cu, SIMDS_PER_MULTIPROCESSOR / units_in_multiprocessor);
  PUT(array_count, arrays);
  PUT(simd_arrays_per_engine, units_in_multiprocessor);
  PUT(cu_per_simd_array, multiprocessor_count() * units_in_multiprocessor / arrays);
  PUT(wave_front_size, wave_size(generation));
  PUT(max_waves_per_simd, THREADS_PER_MULTIPROCESSOR / SIMDS_PER_MULTIPROCESSOR / wave_size(generation));
  PUT(max_slots_scratch_cu, 32);
  PUT(lds_size_in_kb, generation->block_lds >> 10);
  PUT(num_xcc, 1);
}

static void write_gpu(FILE *file, const Gpu *gpu) {
  const Generation *generation = gpu->target->generation;
  write_shape(file, generation);
  PUT(cpu_cores_count, 0);
  PUT(mem_banks_count, 1);
  PUT(caches_count, COUNT(CACHE_KIB));
  PUT(io_links_count, 1);
  PUT(p2p_links_count, gpu_count() - 1);
  PUT(gfx_target_version, version_of(gpu->target));
  PUT(vendor_id, AMD_VENDOR);
  PUT(device_id, 0x744c);
  PUT(location_id, (3 + gpu->index) << 8);
  PUT(drm_render_minor, FIRST_RENDER_MINOR + gpu->index);
  PUT(unique_id, UINT64_C(0x5a4c554441000000) + gpu->index);
  PUT(capability,
      WATCH_POINTS | DOORBELL_2 | TRAP_DEBUGGING | SHARED_VIRTUAL_MEMORY | (generation->register_ecc ? SRAM_ECC : 0));
  PUT(max_engine_clk_fcompute, SHADER_KHZ / 1000);
  /* ROCr turns features on by the firmware's version. */
  PUT(fw_version, generation->gfx9 ? 150 : 2280);
  PUT(sdma_fw_version, 21);
  PUT(num_sdma_engines, 2);
  PUT(num_sdma_queues_per_engine, 6);
  PUT(num_cp_queues, 8);
  /* With no global wave sync, HIP offers no cooperative launch. */
  PUT(num_gws, 64);
}

static void write_memory_bank(FILE *file, const Gpu *gpu) {
  PUT(heap_type, gpu ? MAPPABLE_VRAM_HEAP : HOST_HEAP);
  PUT(size_in_bytes, gpu ? DEVICE_MEMORY : (uint64_t)sysconf(_SC_PHYS_PAGES) * page_size());
  PUT(width, gpu ? 384 : 64);
  PUT(mem_clk_max, 1250);
}

static void write_cache(FILE *file, unsigned index) {
  PUT(processor_id_low, FIRST_SIMD_ID);
  PUT(level, index + 1);
  PUT(size, CACHE_KIB[index]);
  PUT(cache_line_size, 128);
  PUT(type, DATA_CACHE_OF_GPU);
  PUT(sibling_map, 1);
}

/* Two GPUs reach each other by way of the processor. */
static void write_link(FILE *file, unsigned from, unsigned to) {
  PUT(type, PCIE_LINK);
  PUT(node_from, from);
  PUT(node_to, to);
  PUT(weight, from && to ? 40 : 20);
  PUT(max_bandwidth, 32000);
  PUT(flags, LINK_ENABLED);
}

/* Reads a path such as `caches/1/properties`, and gives its rest. Null if it is not in that folder. */
static const char *in_numbered(const char *path, const char *folder, unsigned limit, unsigned *number) {
  const char *digits = after(path, folder);
  char *end = NULL;
  *number = digits ? (unsigned)strtoul(digits, &end, 10) : 0;
  return digits && end > digits && *number < limit ? after(end, "/") : NULL;
}

static bool write_node_file(FILE *file, unsigned node, const char *path) {
  const Gpu *gpu = node ? gpu_at(node - 1) : NULL;
  unsigned index;
  if (equal(path, "gpu_id"))
    (void)fprintf(file, "%u\n", gpu ? FIRST_GPU_ID + gpu->index : 0);
  else if (equal(path, "properties"))
    gpu ? write_gpu(file, gpu) : write_processor(file);
  else if (in_numbered(path, "mem_banks/", 1, &index))
    write_memory_bank(file, gpu);
  else if (in_numbered(path, "caches/", gpu ? COUNT(CACHE_KIB) : 0, &index))
    write_cache(file, index);
  else if (in_numbered(path, "io_links/", gpu ? 1 : gpu_count(), &index))
    write_link(file, node, gpu ? 0 : index + 1);
  else if (in_numbered(path, "p2p_links/", gpu ? gpu_count() - 1 : 0, &index))
    write_link(file, node, index + 1 < node ? index + 1 : index + 2);
  else
    return false;
  return true;
}

static bool write_file(FILE *file, const char *path) {
  unsigned node;
  const char *in_node = in_numbered(path, "nodes/", gpu_count() + 1, &node);
  if (in_node) return write_node_file(file, node, in_node);
  if (equal(path, "generation_id")) return fputs("1\n", file) >= 0;
  return equal(path, "system_properties") && fputs("platform_oem 0\nplatform_id 0\nplatform_rev 0\n", file) >= 0;
}

FILE *topology_open(const char *path) {
  FILE *file = fmemopen(NULL, MAX_FILE, "w+");
  if (!file) return NULL;
  if (write_file(file, path) && fseek(file, 0, SEEK_SET) == 0) return file;
  (void)fclose(file);
  errno = ENOENT;
  return NULL;
}
