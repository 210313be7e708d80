import pytest

import coursewise


@pytest.fixture(scope="session")
def sample():
    return coursewise.sample_data()


@pytest.fixture(scope="session")
def blend(sample):
    return coursewise.fit(sample)
