"""Load disaggregation on UK-DALE and REFIT."""

import pytest

QUICK = ["--method", "knn", "--windows", 2000, "-o", "model.h5"]


@pytest.fixture
def houses(real_data):
    return real_data / "nilm"


def test_refit_plugs_are_found_by_their_appliances(gridsift, houses):
    words = ["nilm", "train", houses / "refit-native", *QUICK, "--appliance", "fridge"]
    by_name = gridsift(*words)
    by_column = gridsift(*words, "--appliance-column", "Appliance1", ranks=2)
    assert (by_name["houses"], by_name["checksum"]) == (2, by_column["checksum"])


def test_an_hour_of_uk_dale_channels_is_aligned(gridsift, houses):
    words = ["nilm", "train", houses / "ukdale-native", *QUICK, "--appliance"]
    result = gridsift(*words, "boiler")
    assert (result["step_seconds"], result["readings"]) == (6, 87)
    assert "'washing_machine', 'dishwasher'" in gridsift.refuses(*words, "oven")


def test_outages_and_spikes_are_counted(gridsift, houses):
    fridge = gridsift("nilm", "train", houses / "refit-2-fridge", *QUICK, "--appliance", "fridge")
    assert fridge["step_seconds"] == 8 and fridge["spikes"] > 0
    august = gridsift(
        "nilm", "train", houses / "ukdale-2" / "2013-08.csv.gz", *QUICK, "--appliance", "kettle"
    )
    assert august["outages"] / august["readings"] == pytest.approx(0.588, abs=0.001)


@pytest.mark.heavy
def test_arnn_finds_the_kettle_of_a_seen_house(gridsift, houses):
    words = [houses / "ukdale-2", "--to", "2013-06-30", "--appliance", "kettle", "-o", "model.h5"]
    result = gridsift("nilm", "train", *words, "--windows", 16_000)
    assert result["zero_metrics"]["mae"] == pytest.approx(16.3, abs=0.05)
    assert result["metrics"]["mae"] < 2.75
