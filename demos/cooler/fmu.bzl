"""FMUs for co-simulation, from C sources that follow fmu/physics.h."""

load("//tools/bazel:cc.bzl", "cc_binary")

_PLATFORMS = {2: "linux64", 3: "x86_64-linux"}

def fmu_library(name, source, version, **attributes):
    """The shared library NAME, with the functions of FMI 2 or 3."""
    cc_binary(
        name = name,
        srcs = [source, "//demos/cooler:fmu/fmi%d.c" % version],
        copts = ["-Wno-unused-parameter"],  # The standard fixes the signatures.
        linkopts = ["-Wl,--as-needed", "-lm"],
        linkshared = True,
        deps = ["//demos/cooler:fmu_headers"],
        **attributes
    )

def fmu(name, identifier, version, **attributes):
    """NAME.fmu, from fmu/IDENTIFIER.c and its description, fmu/IDENTIFIER.xml."""
    library = name + ".so"
    description = "fmu/%s.xml" % identifier
    fmu_library(library, "fmu/%s.c" % identifier, version, **attributes)
    binary = "binaries/%s/%s.so" % (_PLATFORMS[version], identifier)
    native.genrule(
        name = name,
        srcs = [description, library],
        outs = [name + ".fmu"],
        # Fixed dates and modes make the same bytes every time.
        cmd = """
            folder=$$(mktemp -d)
            install -D -m 644 $(location {description}) $$folder/modelDescription.xml
            install -D -m 755 $(location {library}) $$folder/{binary}
            (cd $$folder && touch -d 2020-01-01 {files} && zip -qX fmu.zip {files})
            mv $$folder/fmu.zip $@
            rm -r $$folder
        """.format(
            description = description,
            library = library,
            binary = binary,
            files = "modelDescription.xml " + binary,
        ),
    )
