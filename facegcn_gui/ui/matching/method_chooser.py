"""Choose a matcher, its variants and its false-accept rate."""

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QMenu, QToolButton, QWidget

from ...core.matching.methods.calibration import DEFAULT_FALSE_ACCEPTS
from ...core.matching.methods.registry import EXCLUSIVE, FAMILIES, Method, method_named
from ..widgets import styled


class MethodChooser(QWidget):
    def __init__(self, method: Method) -> None:
        super().__init__()
        self.family, self._menu = styled(QComboBox(), accessibleName="Method"), QMenu(self)
        self.variants = styled(
            QToolButton(), text="Variants", menu=self._menu, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup
        )
        self._rate = styled(
            QDoubleSpinBox(decimals=2, minimum=0.01, maximum=50, value=100 * DEFAULT_FALSE_ACCEPTS),
            prefix="Strangers named: at most ",
            suffix="%",
            toolTip="How often a stranger may be taken for someone in the gallery. Lower means more 'unknown'",
        )
        for name, family in FAMILIES.items():
            self.family.addItem(family.title, name)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.family, 0, 0)
        layout.setColumnStretch(0, 1)
        layout.addWidget(self.variants, 0, 1)
        layout.addWidget(self._rate, 1, 0, 1, 2)
        self.family.setCurrentIndex(self.family.findData(method.name))
        self._list_variants(method.variants)
        self.family.currentIndexChanged.connect(lambda _: self._list_variants(()))
        self._menu.triggered.connect(lambda action: self._drop_clash(action.data()))

    @property
    def method(self) -> Method:
        return method_named(self.family.currentData(), [one.data() for one in self._menu.actions() if one.isChecked()])

    @property
    def false_accepts(self) -> float:
        return self._rate.value() / 100

    def _list_variants(self, chosen: tuple[str, ...]) -> None:
        family = FAMILIES[self.family.currentData()]
        self._menu.clear()
        for name, meaning in family.variants.items():
            styled(self._menu.addAction(meaning), data=name, checkable=True, checked=name in chosen)
        self.variants.setVisible(bool(family.variants))
        self._rate.setVisible(family.says_unknown)

    def _drop_clash(self, latest: str) -> None:
        for action in self._menu.actions():
            if {action.data(), latest} in EXCLUSIVE:
                action.setChecked(False)
