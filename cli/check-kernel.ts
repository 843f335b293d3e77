// The kernel that cuda_check runs: each thread stores the square of its index.
export const THREADS = 64;
export const PTX = `.version 7.0
.target sm_80
.address_size 64
.visible .entry squares(.param .u64 out)
{
  .reg .u32 %index, %square;
  .reg .u64 %address;
  ld.param.u64 %address, [out];
  mov.u32 %index, %tid.x;
  mul.lo.u32 %square, %index, %index;
  mad.wide.u32 %address, %index, 4, %address;
  st.global.u32 [%address], %square;
  ret;
}
`;
