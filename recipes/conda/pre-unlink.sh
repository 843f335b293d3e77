#!/bin/sh
# conda does not know the store, and would leave it behind.
rm -rf "${PREFIX:?}/lib/myapp/.zluda"
exit 0
