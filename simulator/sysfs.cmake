# Stand-ins for the amdgpu driver's files, which NVML reads for every simulated GPU. The readings are made up, and are
# those of a card at rest.
function(add_sysfs_file name text)
  file(CONFIGURE OUTPUT "${OUTPUT_DIRECTORY}/simulator/sysfs/${name}" CONTENT "${text}\n")
endfunction()

add_sysfs_file(gpu_busy_percent 0)
add_sysfs_file(mem_busy_percent 0)
add_sysfs_file(pp_dpm_sclk "0: 500Mhz *\n1: 2000Mhz ")
add_sysfs_file(pp_dpm_mclk "0: 96Mhz *\n1: 1000Mhz ")
add_sysfs_file(pp_dpm_vclk "0: 513Mhz *\n1: 2200Mhz ")

add_sysfs_file(hwmon/hwmon0/temp1_input 40000)
add_sysfs_file(hwmon/hwmon0/temp1_crit 100000)
add_sysfs_file(hwmon/hwmon0/temp1_emergency 105000)
add_sysfs_file(hwmon/hwmon0/temp3_crit 108000)
add_sysfs_file(hwmon/hwmon0/power1_average 20000000)
add_sysfs_file(hwmon/hwmon0/power1_cap 200000000)
add_sysfs_file(hwmon/hwmon0/power1_cap_default 200000000)
add_sysfs_file(hwmon/hwmon0/power1_cap_min 180000000)
add_sysfs_file(hwmon/hwmon0/power1_cap_max 230000000)
add_sysfs_file(hwmon/hwmon0/pwm1 51)
add_sysfs_file(hwmon/hwmon0/fan1_input 660)
