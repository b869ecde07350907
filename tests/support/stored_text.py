"""Looks for text in every file of a folder, also inside ClickHouse's compressed columns."""

import struct

import cramjam

LZ4, ZSTD = 0x82, 0x90
CHECKSUM, HEADER = 16, struct.Struct("<BII")


def holders_of(text, folder):
    """The tables, or else the top folders, whose files hold it."""
    tables = {file.resolve(): file.name for file in folder.glob("**/data/deskstream/*")}
    holders = set()
    for file in folder.rglob("*"):
        try:
            content = file.read_bytes() if file.is_file() else b""
        except FileNotFoundError:
            continue
        if text.encode() in content + (_unpacked(content) if file.suffix == ".bin" else b""):
            top = file.relative_to(folder).parts[0]
            holders.add(tables.get(file.parent.parent.resolve(), top))
    return holders


def _unpacked(content):
    blocks, at = [], CHECKSUM
    while at + HEADER.size <= len(content):
        method, size, length = HEADER.unpack_from(content, at)
        body = content[at + HEADER.size : at + size]
        if method == LZ4:
            blocks.append(bytes(cramjam.lz4.decompress_block(body, output_len=length)))
        elif method == ZSTD:  # the other codecs are for numbers
            blocks.append(bytes(cramjam.zstd.decompress(body)))
        at += size + CHECKSUM
    return b"".join(blocks)
