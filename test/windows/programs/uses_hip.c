/* A DLL that imports HIP, as ROCm's libraries do. */
__declspec(dllimport) int hipInit(unsigned flags);
__declspec(dllexport) int start_hip(void) { return hipInit(0); }
