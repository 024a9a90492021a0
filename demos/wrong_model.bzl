"""A seeded fault for a program that we cannot change: its model, with one constant wrong."""

def wrong_model(name, model, constant, value):
    """Writes NAME.xml, in which `const int CONSTANT` has the given value."""
    native.genrule(
        name = name,
        srcs = [model],
        outs = [name + ".xml"],
        cmd = "sed 's|^\\(const int %s = \\)[^;]*;|\\1%s;|' $< >$@ && ! cmp -s $< $@" %
              (constant, value),
    )
