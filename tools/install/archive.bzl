"""A tar archive of files at their installed paths."""

def _install_archive(context):
    archive = context.actions.declare_file(context.label.name + ".tar")
    inputs = []
    arguments = context.actions.args().add(archive)
    for target, folder in context.attr.folders.items():
        for file in target.files.to_list():
            inputs.append(file)
            below_package = file.short_path[len(target.label.package):].lstrip("/")
            arguments.add(file).add(folder + "/" + below_package)
    context.actions.run(
        executable = context.executable._pack,
        arguments = [arguments],
        inputs = inputs,
        outputs = [archive],
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([archive]), runfiles = context.runfiles([archive]))

install_archive = rule(
    _install_archive,
    attrs = {
        "folders": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "Each target's files go into its folder, at their paths below its package.",
        ),
        "_pack": attr.label(
            default = ":pack.sh",
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
    },
)
