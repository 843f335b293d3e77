# The example is built with the rest, so that the package can carry it to a machine with no C compiler.
add_executable(primes primes/primes.c)
target_link_libraries(primes PRIVATE shim)
set_output(primes example/primes)
configure_file(primes/primes.ptx "${OUTPUT_DIRECTORY}/example/primes.ptx" COPYONLY)
