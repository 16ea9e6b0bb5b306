from facegcn_gui.ui.commands.file_commands import FileCommands


def test_an_import_says_what_it_matched_added_and_skipped(new_user, project_path, monkeypatch, tmp_path):
    user = new_user()
    user.open(project_path)
    tip, root = (",".join(map(str, point)) for point in user.session.display.scene.core[[30, 27]] + 0.5)
    (tmp_path / "a.csv").write_text(f"name,x,y,z\nprn,{tip}\nrhinion,{root}\nTotal,1,2,3\n")
    monkeypatch.setattr(FileCommands, "ask_to_open", lambda *_: tmp_path / "a.csv")
    user.window.commands["import"].trigger()
    user.wait()
    assert "prn as pronasale. Added 1 name: rhinion" in user.window.statusBar().currentMessage()
    assert "'Total' is a summary" in user.messages()[0]
    assert user.session.display.scene.landmarks.states[30] == "corrected"
