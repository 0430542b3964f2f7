import pandas as pd
import pytest

from dnaloom.core.errors import UserError
from dnaloom.core.tables import read_results, read_table, to_numbers, write_results


@pytest.mark.parametrize(
    "text",
    [
        "file\tpath\n007\ta b.txt\n",
        "\ufeffFile;PATH\r\n007;a b.txt\r\n;\r\n",
        'The file and its path\n\n"path","file",\n"a b.txt", 007 ,\n',
        "# file\tpath\n# a comment\n007\ta b.txt",
        'file   path\n007   "a b.txt"\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    assert read_table(tmp_path / "t", ["file", "path"]).to_dict("records") == [{"file": "007", "path": "a b.txt"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file\n", "no header with the columns file, path"),
        ("file,path\n", "no rows"),
        ("file,path\n\na,b,c\n", "line 3: 3 cells"),
        ("file,path,Path\na,b,c\n", "two columns are 'path'"),
    ],
)
def test_bad_tables_name_their_cause(tmp_path, text, cause):
    (tmp_path / "t").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_table(tmp_path / "t", ["file", "path"])


def test_a_row_whose_name_starts_with_a_hash_is_kept(tmp_path):
    (tmp_path / "t").write_text("name,a\n#1,ACGT\n")
    assert read_table(tmp_path / "t", ["a"])["name"].tolist() == ["#1"]


def test_names_stay_text(tmp_path):
    names = ["007", "NA", "=1+1", "'=x", "-1", "-cmd", "+"]
    write_results(tmp_path / "t", pd.DataFrame({"class": names, "x": 1}))
    assert read_results(tmp_path / "t")["class"].tolist() == names
    assert "\n'=1+1\t" in (tmp_path / "t").read_text()
    assert "\n'-cmd\t" in (tmp_path / "t").read_text()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1.200;0,5;1.234,5", [1200, 0.5, 1234.5]),
        ("1,200;0.5;5,210.5", [1200, 0.5, 5210.5]),
        ("1,200;5 210,5;\N{MINUS SIGN}1,5e-3", [1.2, 5210.5, -0.0015]),
        ("1.200;2;3", [1.2, 2, 3]),
        ("1,200;2;3", "'1,200' is not a number"),
        ("0,5;0.5;3", "'0.5' is not a number"),
    ],
)
def test_a_table_has_one_decimal_mark(tmp_path, cells, numbers):
    (tmp_path / "t").write_text(f"a;b;c\n{cells}\n", encoding="utf-8")
    table = read_table(tmp_path / "t", ["a", "b"])
    if isinstance(numbers, str):
        with pytest.raises(UserError, match=numbers):
            to_numbers("t", table)
    else:
        assert to_numbers("t", table)[0].tolist() == numbers
