import numpy as np
from PySide6.QtWidgets import QDialog

from facegcn_gui import api


def test_imported_embeddings_are_laid_beside_a_matcher_and_the_plots_are_saved(user, tmp_path, monkeypatch):
    controller, labels = user.window.match_controller, api.gallery(user.session.project)
    api.evaluate(user.session.project)
    np.savez(tmp_path / "embeddings.npz", names=labels, embeddings=np.eye(3)[[0, 0, 0, 1, 1, 2, 2, 2, 2]] + 0.1)
    monkeypatch.setattr(user.window.files, "ask_to_open", lambda *_: tmp_path / "embeddings.npz")
    user.window.commands["evaluate_imported"].trigger()
    controller.findChild(QDialog).accept()
    user.wait()
    page = controller.evaluation_page
    assert page.figures.item(0, 1).text().startswith("66.7%")
    page.others.actions()[0].trigger()
    assert page.figures.item(0, 2).text().startswith("100.0%")
    row = page.disagreements.table.topLevelItem(0)
    assert [row.text(at) for at in range(3)] == ["Demo02/Surprise", "rank 3, taken for Demo03", "right"]

    monkeypatch.setattr(user.window.files, "ask_to_save", lambda *_: tmp_path / "plots.svg")
    user.window.commands["evaluation_plots"].trigger()
    user.wait()
    assert ">1. Best, cross-emotion<" in (tmp_path / "plots.svg").read_text()
