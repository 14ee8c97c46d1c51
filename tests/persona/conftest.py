import pytest


@pytest.fixture
def personas(lan):
    return lan.personas


@pytest.fixture
def editor(lan):
    return lan.persona_editor


@pytest.fixture
def config(lan):
    return lan.config
