def test_the_way_to_a_locked_interest_and_the_list_rules_are_served(reader):
    def items(**asked):
        answer = reader.get("/api/recommendations", params={"interests": "machine learning", **asked})
        assert answer.status_code == 200, answer.text
        return answer.json()["items"]

    assert any(item["missing"] and item["way"] for item in items())
    open_only = items(include_locked=False, any_level=True, other_versions=False)
    assert open_only
    assert all(not item["missing"] and item["versions"] == [] for item in open_only)
