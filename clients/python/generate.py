"""Makes the package `understudy.v1` from the proto files. Run by itself, it does so in this checkout's src/.

Beside each file's messages it writes `views`: the type of every message as `understudy._view` presents it.
"""

import keyword
import shutil
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_tools import protoc

# The modules that protoc writes refuse any Protobuf runtime older than protoc itself. Robots often have an older one.
MESSAGES = """\
{imports}
from google.protobuf import descriptor_pool as _pool
from google.protobuf.internal import builder as _builder

DESCRIPTOR = _pool.Default().AddSerializedFile({serialized!r})
_builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())
_builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
"""

VIEWS = '''\
"""The API's messages with NumPy arrays for their matrices. Generated from the proto files."""

from __future__ import annotations

import builtins
import datetime
import typing

import understudy._view as _view
'''

SCALARS = {
    FieldDescriptor.CPPTYPE_BOOL: "builtins.bool",
    FieldDescriptor.CPPTYPE_DOUBLE: "builtins.float",
    FieldDescriptor.CPPTYPE_FLOAT: "builtins.float",
    FieldDescriptor.CPPTYPE_STRING: "builtins.str",
}
CONVERTED = {"understudy.v1.Matrix": "_view.Array", "google.protobuf.Timestamp": "datetime.datetime"}


def module_of(proto: str) -> str:
    return proto.removesuffix(".proto").replace("/", ".") + "_pb2"


def item_type(field: FieldDescriptor) -> str:
    if field.message_type is not None:
        name: str = field.message_type.full_name
        return CONVERTED.get(name, "_" + name.removeprefix("understudy.v1.").replace(".", "_"))
    if field.enum_type is not None:
        return f"typing.Literal{[value.name.lower() for value in field.enum_type.values]}"
    return "builtins.bytes" if field.type == field.TYPE_BYTES else SCALARS.get(field.cpp_type, "builtins.int")


def field_type(field: FieldDescriptor, declared: FieldDescriptorProto) -> str:
    if field.message_type is not None and field.message_type.GetOptions().map_entry:
        return f"builtins.dict[{', '.join(map(item_type, field.message_type.fields))}]"
    if declared.label == declared.LABEL_REPEATED:
        return "_view.Array" if field.type == field.TYPE_DOUBLE else f"typing.Sequence[{item_type(field)}]"
    optional = field.containing_oneof is not None or item_type(field) == "datetime.datetime"
    return item_type(field) + (" | None" if optional else "")


def view_class(
    message: Descriptor, declared: DescriptorProto, path: tuple[int, ...], comments: dict[tuple[int, ...], str]
) -> Iterator[str]:
    """Types go by private aliases, which no nested class or field of the same name can hide."""
    name = message.full_name.removeprefix("understudy.v1.").replace(".", "_")
    yield f"\n\nclass {name}(_view.View, of={message.full_name!r}):\n    {comments.get(path, '')!r}"
    for index, field in enumerate(declared.field):
        attribute = field.name + "_" * keyword.iskeyword(field.name)
        yield f"    {attribute}: {field_type(message.fields_by_name[field.name], field)}"
        if comment := comments.get((*path, DescriptorProto.FIELD_FIELD_NUMBER, index)):
            yield f"    {comment!r}"
    yield f"\n\n_{name} = {name}"
    for index, nested in enumerate(declared.nested_type):
        if not nested.options.map_entry:
            inner = (*path, DescriptorProto.NESTED_TYPE_FIELD_NUMBER, index)
            yield from view_class(message.nested_types_by_name[nested.name], nested, inner, comments)


def generate(proto: Path, out: Path) -> None:
    """Replaces out/understudy/v1."""
    package = out / "understudy" / "v1"
    shutil.rmtree(package, ignore_errors=True)
    package.mkdir(parents=True)
    sources = sorted(file.relative_to(proto).as_posix() for file in proto.glob("understudy/v1/*.proto"))
    with tempfile.TemporaryDirectory() as scratch:
        compiled = Path(scratch) / "api.binpb"
        options = [f"-I{proto}", f"-I{files('grpc_tools') / '_proto'}", f"--pyi_out={out}", f"-o{compiled}"]
        if protoc.main(["protoc", *options, "--include_imports", "--include_source_info", *sources]) != 0:
            raise RuntimeError(f"protoc cannot compile the files in {proto}")
        api = FileDescriptorSet.FromString(compiled.read_bytes())

    pool, views = DescriptorPool(), [VIEWS]
    for file in api.file:
        comments = {tuple(at.path): " ".join(at.leading_comments.split()) for at in file.source_code_info.location}
        file.ClearField("source_code_info")
        messages = pool.AddSerializedFile(file.SerializeToString()).message_types_by_name
        if file.name not in sources:
            continue
        imports = "\n".join(f"import {module_of(name)} as _" for name in file.dependency)
        text = MESSAGES.format(imports=imports, serialized=file.SerializeToString())
        (package / f"{Path(file.name).stem}_pb2.py").write_text(text, encoding="utf-8")
        for index, message in enumerate(file.message_type):
            path = (FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER, index)
            views += view_class(messages[message.name], message, path, comments)
    (package / "views.py").write_text("\n".join(views) + "\n", encoding="utf-8")
    (package / "__init__.py").write_text('"""The API as Protobuf messages. Generated from the proto files."""\n')


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    generate(here.parents[1] / "proto", here / "src")
