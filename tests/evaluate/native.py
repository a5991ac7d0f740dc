"""Writes rows as each benchmark's own files. A row has the benchmark's fields, and its pictures as bytes."""

import json
from zipfile import ZipFile

import pyarrow
import pyarrow.parquet


def parquet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, row_group_size=7)


def zipped(path, files):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def mmsi(folder, rows):
    parquet(folder / "MMSI_Bench.parquet", [row | {"thought": "SECRET", "difficulty": "easy"} for row in rows])


def spar(folder, rows):
    rows = [row | {"image": [{"bytes": content, "path": "SECRET.jpg"} for content in row["image"]]} for row in rows]
    for number, shard in enumerate((rows[: len(rows) // 2], rows[len(rows) // 2 :])):
        parquet(folder / "data" / f"test-0000{number}-of-00002.parquet", shard)


def mindcube(folder, rows, pictures):
    files = {f"data/{name}": content for name, content in pictures.items()}
    zipped(folder / "data.zip", files | {"data/raw/MindCube_tinybench.jsonl": lines(rows)})


def vsi(folder, rows, video):
    (folder / "test.jsonl").write_text(lines(rows))
    for dataset in {row["dataset"] for row in rows}:
        scenes = {row["scene_name"] for row in rows if row["dataset"] == dataset}
        zipped(folder / f"{dataset}.zip", {f"{dataset}/{scene}.mp4": video for scene in scenes})


def revsi(folder, rows, video):
    parquet(
        folder / "64_frame" / "test-00000-of-00001.parquet", [row | {"queried_object_ids": [424242]} for row in rows]
    )
    zipped(folder / "video.zip", {f"64_frame/{row['scene_id']}.mp4": video for row in rows})


def viewspatial(folder, rows, picture):
    (folder / "ViewSpatial-Bench.json").write_text(json.dumps(rows))
    names = {name.removeprefix("ViewSpatial-Bench/") for row in rows for name in row["image_path"]}
    for part in ("scannetv2_val", "val2017"):
        zipped(folder / f"{part}.zip", {name: picture for name in names if name.startswith(part)})


def mmsi_video(folder, rows, picture):
    (folder / "mmsivideo.json").write_text(json.dumps(rows))
    frames = {name for row in rows for video in row["frames_list"] for name in video}
    zipped(folder / "frames.zip", {f"frames/{name}": picture for name in frames})
    zipped(folder / "ref_images.zip", {name: picture for row in rows for name in row["ref_images"]})
