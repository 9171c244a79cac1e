from hookscope.gui.window import MainWindow


def install(window: MainWindow) -> None:
    pass
