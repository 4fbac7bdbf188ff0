import json
import unicodedata

import numpy as np
import pytest
from PIL import Image

from edgewise.detection.annotations import read_annotations
from edgewise.errors import InputError

EXPECTED = {
    "a.png": [[10, 20, 50, 25], [100, 40, 20, 10]],
    "b é.png": [[0, 0, 200, 50]],
    "c.png": [],
}
HEADER = "path,x,y,width,height\n"
CLEAN = HEADER + "images/a.png,10,20,50,25\nimages/a.png,100,40,20,10\n"
CLEAN += "images/b é.png,0,0,200,50\nimages/c.png,,,,\n"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "images").mkdir()
    for name in EXPECTED:
        Image.new("L", (200, 100)).save(tmp_path / "images" / name)
    return tmp_path


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def read(*arguments, **options):
    found = read_annotations(*arguments, **options)
    return {path.name: each.tolist() for path, each in zip(found.paths, found.boxes, strict=True)}


def voc(name, boxes, size=(200, 100)):
    objects = "".join(
        f"<object><name>car</name><part><bndbox><xmin>1</xmin></bndbox></part><bndbox>"
        f"<xmin>{x + 1}</xmin><ymin>{y + 1}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
        "</bndbox></object>"
        for x, y, w, h in boxes
    )
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation><filename>{name}</filename>{sides}{objects}</annotation>"


def coco(extra=()):
    images = [
        {"id": i, "file_name": n, "width": 200, "height": 100} for i, n in enumerate(EXPECTED)
    ]
    annotations = [
        {"image_id": i, "category_id": 3, "bbox": box}
        for i, boxes in enumerate(EXPECTED.values())
        for box in boxes
    ]
    categories = [{"id": 3, "name": "car"}, {"id": 4, "name": "bus"}]
    return json.dumps(
        {"images": images, "annotations": [*annotations, *extra], "categories": categories}
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(";10;", ";10,0;"),
        CLEAN.replace(HEADER, "File Name,X,Y,Width (px),HEIGHT\n"),
        "Cars, boxed in May,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("images/", "C:\\Users\\Bob\\pictures\\").replace("a.png", "A.PNG"),
        CLEAN.replace("images/", ""),
        unicodedata.normalize("NFD", CLEAN).replace("images/", ""),
        CLEAN + CLEAN,
        HEADER + "".join(reversed(CLEAN.splitlines(keepends=True)[1:])),
        CLEAN.replace("height", "height,note").replace("50,25", '50,25,"two\nlines"'),
    ],
)
def test_tables_as_people_save_them(root, text):
    found = read(put(root / "boxes.csv", text))
    assert found == EXPECTED and list(found) == list(EXPECTED)


def test_corners_win_over_the_images_width_and_height(root):
    text = "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,200,100,car,10,20,60,45\n"
    assert read(put(root / "boxes.csv", text)) == {"a.png": [[10, 20, 50, 25]]}


def test_a_width_and_height_beside_corners_may_be_the_boxs(root):
    text = "path,x1,y1,x2,y2,width,height\na.png,10,20,60,45,50,25\n"
    assert read(put(root / "boxes.csv", text)) == {"a.png": [[10, 20, 50, 25]]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.csv", "path,xmin,ymin,xmax,ymax\na.png,60,45,10,20"),
        ("b.csv", HEADER + "a.png,60,20,-50,25"),
        ("a.xml", voc("a.png", [[59, 44, -48, -23]])),
    ],
)
def test_reversed_corners_are_put_in_order(root, name, text):
    assert read(put(root / name, text)) == {"a.png": [[10, 20, 50, 25]]}


def test_boxes_that_frame_nothing_are_left_out_and_named(root, caplog):
    rows = ["a.png,0,0,0,0", "a.png,-1,-1,-1,-1", "c.png,200,10,9,9", "c.png,5,5,9,0"]
    assert read(put(root / "boxes.csv", CLEAN + "\n".join(rows))) == EXPECTED
    assert all(f"line {line}: the box" in caplog.text for line in range(6, 10))
    one_point = put(root / "a.xml", voc("a.png", [[5, 5, 1, 1], [10, 20, 50, 25]]))
    assert read(one_point) == {"a.png": [[10, 20, 50, 25]]}


def test_an_object_boxed_twice_is_merged_but_its_neighbours_are_not(root, caplog):
    rows = ["10,10,24,24,a", "12,12,24,24,a", "22,10,24,24,a", "10,10,24,24,b"]
    text = "path,x,y,w,h,class\n" + "".join(f"a.png,{row}\n" for row in rows)
    boxes = read(put(root / "boxes.csv", text))["a.png"]
    assert sorted(boxes) == [[10, 10, 24, 24], [11, 11, 24, 24], [22, 10, 24, 24]]
    assert "Merged 1 box" in caplog.text and "line 3, with" in caplog.text


def test_corners_in_place_of_sizes_are_pointed_out(root, caplog):
    rows = (f"{name},120,60,150,90\n" for name in EXPECTED)
    read(put(root / "boxes.csv", HEADER + "".join(rows)))
    assert "3 of 3 boxes reach far past" in caplog.text


def test_one_pass_names_everything(root):
    put(root / "labels/a.txt", "0 .5 .5 x .1\n0 .5 .5 .1 .1\n0 50 50 9 9")
    put(root / "labels/b é.xml", voc("b é.png", [[1, 1, 9, 9]], (400, 200)))
    put(root / "labels/c.txt", "0 .5 .5 .1 .1")
    put(root / "labels/gone.txt", "0 .5 .5 .1 .1")
    put(root / "labels/cut.xml", "<annotation>")
    (root / "images/c.png").write_bytes(b"")
    with pytest.raises(InputError) as caught:
        read(root)
    for cause in ("a.txt, line 1", "a.txt, line 3", "resized", "c.png", "'gone.*'", "cut.xml"):
        assert cause in str(caught.value)


def test_three_decimals_are_read_once_another_cell_settles_the_mark(root):
    text = "path;x;y;width;height\na.png;1,250;2,5;30;40\n"
    assert read(put(root / "boxes.csv", text)) == {"a.png": [[1.25, 2.5, 30, 40]]}


@pytest.mark.parametrize("folder", ["images", "Annotations"])
def test_voc_pairs_files_by_name(root, folder):
    for name, boxes in EXPECTED.items():
        put(root / folder / name.replace(".png", ".xml"), voc("renamed-since.jpg", boxes))
    put(root / folder / "._a.xml", "junk")
    assert read(root / folder) == EXPECTED == read(root)


def test_voc_falls_back_on_the_name_inside(root):
    assert list(read(put(root / "1.xml", voc("a.png", EXPECTED["a.png"])))) == ["a.png"]


def test_yolo_finds_the_mirrored_folder_and_the_class_names(root):
    for name, boxes in EXPECTED.items():
        lines = [
            f"1 {(x + w / 2) / 200} {(y + h / 2) / 100} {w / 200} {h / 100}" for x, y, w, h in boxes
        ]
        put(root / "labels" / name.replace(".png", ".txt"), "\n".join(lines))
    put(root / "labels/README.txt", "Boxed in May.")
    put(root / "notes.json", "{}")
    assert read(root / "labels") == EXPECTED == read(root, label="1")
    put(root / "labels/classes.txt", "bus\ncar\n")
    assert read(root / "labels", label="car") == EXPECTED


def test_opencv_paths_may_hold_spaces(root):
    text = (
        "images/a.png  2  10 20 50 25  100 40 20 10\nimages\\b é.png 1 0 0 200 50\nimages/c.png 0"
    )
    assert read(put(root / "info.dat", text)) == EXPECTED == read(put(root / "pos.txt", text))


def test_coco_with_a_crowd_and_a_second_class(root):
    crowd = {"image_id": 2, "category_id": 3, "bbox": [1, 2, 3, 4], "iscrowd": 1}
    bus = {"image_id": 2, "category_id": 4, "bbox": [5, 5, 9, 9]}
    file = put(root / "annotations/all.json", coco([crowd, bus]))
    assert read(file, label="car") == EXPECTED
    assert read_annotations(file, label="car").crowds[2].tolist() == [[1, 2, 3, 4]]
    assert [each.tolist() for each in read_annotations(file).labels] == [
        ["car"] * 2,
        ["car"],
        ["bus"],
    ]
    with pytest.raises(InputError, match=r"no boxes of class 'van'.*'car' \(3\), 'bus' \(1\)"):
        read(file, label="van")


def test_both_spellings_of_an_accent_are_one_class(root):
    rows = [
        f"a.png,{20 * x},1,9,9,{unicodedata.normalize(form, 'café')}"
        for x, form in enumerate(["NFC", "NFD"])
    ]
    file = put(root / "boxes.csv", "\n".join(["path,x,y,w,h,class", *rows]))
    assert len(read(file)["a.png"]) == len(read(file, label="café")["a.png"]) == 2


def test_images_elsewhere(root):
    file = put(root / "far/away/all.json", coco())
    assert read(file, root / "images") == EXPECTED
    with pytest.raises(InputError, match=r"3 image\(s\) are missing"):
        read(file)


def test_boxes_are_in_the_upright_frame(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("L", (100, 200)).save(tmp_path / "a.jpg", exif=exif)
    assert read(put(tmp_path / "a.txt", "0 .5 .5 .5 .5")) == {"a.jpg": [[50, 25, 100, 50]]}
    with pytest.raises(InputError, match="upright"):
        read(put(tmp_path / "a.xml", voc("a.jpg", [[1, 1, 9, 9]], size=(100, 200))))


def test_a_namesake_never_stands_in(root):
    (root / "other").mkdir()
    with pytest.raises(InputError, match=r"cannot find the image 'other/a\.png'"):
        read(put(root / "boxes.csv", HEADER + "other/a.png,1,1,9,9"))
    Image.new("L", (9, 9)).save(root / "other/a.png")
    with pytest.raises(InputError, match="could be"):
        read(put(root / "boxes.csv", HEADER + "a.png,1,1,9,9"))
    moved = read_annotations(put(root / "boxes.csv", HEADER + "D:/old/other/a.png,1,1,9,9"))
    assert moved.paths == [root / "other/a.png"]


def test_a_stale_full_path_starts_no_search_below_its_folder(root, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "deep").mkdir()
    Image.new("L", (9, 9)).save(elsewhere / "deep/a.png")
    found = read_annotations(put(root / "boxes.csv", f"{HEADER}{elsewhere}/a.png,1,1,9,9"))
    assert found.paths == [root / "images/a.png"]


def test_what_is_left_out_is_named(root, caplog):
    (root / "images/b é.png").write_bytes(b"")
    file = put(root / "boxes.csv", CLEAN.replace("c.png", "gone.png"))
    assert list(read(file, skip_unreadable=True)) == ["a.png"]
    assert all(name in caplog.text for name in ("gone.png", "b é.png", "c.png"))


def test_a_folder_may_hold_a_table_for_each_image_but_not_several_data_sets(root):
    for name in EXPECTED:
        rows = [row for row in CLEAN.splitlines(keepends=True) if name in row]
        put(root / f"{name}.csv", HEADER + "".join(rows))
    assert read(root) == EXPECTED
    put(root / "test.csv", CLEAN)
    with pytest.raises(InputError, match="Name one of them"):
        read(root)


def test_a_folder_holds_one_format(root):
    put(root / "boxes.csv", CLEAN)
    put(root / "all.json", coco())
    with pytest.raises(InputError, match="mixes formats"):
        read(root)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("b.csv", "a.png,1,2,3,4", "header such as"),
        ("b.csv", "", "no boxes"),
        ("b.csv", HEADER + "a.png,,,,", "no boxes"),
        ("b.csv", HEADER + "\na.png,1,n/a,3,4", "line 3, y: 'n/a' is not a number"),
        ("b.csv", HEADER + "a.png,1,nan,3,4", "not a number"),
        ("b.csv", HEADER + "a.png,1,2,3", "height: a number is missing"),
        ("b.csv", HEADER + "a.png,1,5,2,3,4", "more cells than the header"),
        ("b.csv", HEADER + 'a.png,"1,200",2,3,4', "thousands"),
        ("b.csv", "path;x;y;w;h\na.png;1.200;2;3;4", "thousands"),
        ("b.csv", HEADER + ",1,2,3,4", "path is missing"),
        ("b.csv", HEADER + '"a.png,1,2,3,4\nc.png,1,2,3,4', "quote"),
        ("b.csv", "path,x,y,w,h,class\na.png,1,1,9,9,car\nc.png,1,1,9,9,", "line 3: .* no class"),
        ("b.csv", "path,width,height,x1,y1,x2,y2\na.png,400,200,1,1,9,9", "resized"),
        ("b.csv", "path,x,y,w,h,image_width,image_height\na.png,1,1,9,9,400,200", "resized"),
        ("b.csv", "path,label\na.png,car", "Use train"),
        ("data.yaml", "names: [a, b", "not valid YAML"),
        ("b.csv", HEADER + "a.png,.1,.1,.3,.4", "fractions"),
        ("b.csv", "path,x,x,y,w,h\n", "two columns"),
        ("a.txt", "0 50 50 10 10", "fractions"),
        ("a.txt", "0 .5 .5 .1 .1\n0 .1 .1 .2", "line 2: expected YOLO"),
        ("info.dat", "a.png 2 1 2 3 4", "line 1: expected a path, a count"),
        ("a.xml", "<annotation>", "not well-formed"),
        ("a.xml", "<annotation><object/></annotation>", "<xmin>: a number is missing"),
        ("a.xml", voc("a.png", [[1, 1, 9, 9]], (400, 200)), "resized"),
        ("b.json", "{", "not valid JSON"),
        ("b.json", "[]", "COCO JSON with images"),
        ("b.json", '{"images": [{"id": 1}], "annotations": []}', "file_name"),
        ("b.json", '{"images": 1, "annotations": []}', "wrong type"),
        ("b.json", coco([{"image_id": 9}]), "no image has the id 9"),
        ("b.json", coco([{"image_id": 0, "bbox": []}]), "bbox must be"),
    ],
)
def test_faults_are_named(root, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(put(root / name, text))


def test_other_encodings_are_named(root):
    (root / "boxes.csv").write_text(CLEAN, "utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        read(root / "boxes.csv")


def test_images_without_objects_have_an_empty_table(root):
    assert np.shape(read_annotations(put(root / "boxes.csv", CLEAN)).boxes[2]) == (0, 4)
