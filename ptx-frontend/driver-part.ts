// PTX for functions that libcudadevrt leaves to NVIDIA's driver, which a link therefore gets as one more part.

export const GRID_BARRIER = "__cuda_syscall_CGS_sync";

/**
 * The barrier of a cooperative grid, as Numba reaches it. Its handle is the workspace that cooperative groups use, and it
 * keeps to their protocol: the blocks' arrivals add up to 2^31, so the last one flips the counter's top bit.
 */
export const DRIVER_PART = Buffer.from(`.version 7.0
.target sm_70
.address_size 64

.weak .func (.param .b64 handle) __cuda_syscall_CGS_get_intrinsic_handle(.param .b32 scope) {
  .reg .b32 high, low;
  .reg .b64 address;
  mov.u32 high, %envreg1;
  mov.u32 low, %envreg2;
  mov.b64 address, {low, high};
  st.param.b64 [handle], address;
  ret;
}

.weak .func (.param .b32 status) ${GRID_BARRIER}(.param .b64 handle, .param .b32 flags) {
  .reg .pred is_zero;
  .reg .b32 x, y, z, before, now;
  .reg .b64 workspace;
  barrier.sync 0;
  mov.u32 x, %tid.x; mov.u32 y, %tid.y; mov.u32 z, %tid.z;
  lop3.b32 x, x, y, z, 0xfe;
  setp.eq.u32 is_zero, x, 0;
  @!is_zero bra ALL_HAVE_ARRIVED;
  mov.u32 x, %ctaid.x; mov.u32 y, %ctaid.y; mov.u32 z, %ctaid.z;
  lop3.b32 x, x, y, z, 0xfe;
  setp.eq.u32 is_zero, x, 0;
  mov.u32 x, %nctaid.x; mov.u32 y, %nctaid.y; mov.u32 z, %nctaid.z;
  mul.lo.u32 x, x, y;
  mul.lo.u32 x, x, z;
  sub.u32 x, 0x80000001, x;
  selp.b32 x, x, 1, is_zero;
  ld.param.b64 workspace, [handle];
  atom.release.gpu.add.u32 before, [workspace + 4], x;
WAIT:
  ld.acquire.gpu.u32 now, [workspace + 4];
  xor.b32 now, now, before;
  setp.ge.s32 is_zero, now, 0;
  @is_zero bra WAIT;
ALL_HAVE_ARRIVED:
  barrier.sync 0;
  st.param.b32 [status], 0;
  ret;
}
`);
