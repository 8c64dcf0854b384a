from seld.report.markdown import escaped, table


def test_names_stay_text():
    assert escaped("<b>*a*|[x](y)\n_z_") == r"\<b\>\*a\*\|\[x\](y) \_z\_"
    assert escaped("mvanet_enh1_pt") == "mvanet_enh1_pt"


def test_columns_line_up():
    assert table(["a", "b"], [["long", 1]]) == "| a    | b   |\n| ---- | --- |\n| long | 1   |"
