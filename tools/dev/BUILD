exports_files(["packages.sh"])
