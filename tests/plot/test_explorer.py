import re

import ipywidgets
import numpy as np
import pandas as pd
import pytest

import rouge_lab as rl


def parts(widget, kind):
    own = [widget] if isinstance(widget, kind) else []
    return own + [one for child in getattr(widget, "children", ()) for one in parts(child, kind)]


def words(widget):
    return " ".join(html.value for html in parts(widget, ipywidgets.HTML))


def test_the_views_follow_the_controls(scored_sample, pyplot):
    widget = scored_sample.rouge.explore()
    (slider,), (picture,) = parts(widget, ipywidgets.FloatSlider), parts(widget, ipywidgets.Image)
    domain, score = parts(widget, ipywidgets.Dropdown)
    domain.value, score.value = "debate", "rouge2_recall"
    before = bytes(picture.value)
    slider.value = 0.5
    own = scored_sample.query("domain == 'debate'")["rouge2_recall"]
    assert f"{(own >= 0.5).mean():.1%}</strong>: {(own >= 0.5).sum()} of 60" in words(widget)
    nearest = [*own[own >= 0.5].nsmallest(3)[::-1], *own[own < 0.5].nlargest(3)]
    assert re.findall(r">(\d\.\d{4})<", words(widget)) == [f"{value:.4f}" for value in nearest]
    assert re.findall(">(passes|fails)<", words(widget)) == ["passes"] * 3 + ["fails"] * 3
    assert bytes(picture.value) != before
    assert not pyplot.get_fignums()


def test_a_score_on_the_line_passes_and_text_stays_text():
    frame = pd.DataFrame({"rouge1_f": [0.7 - 0.4, 0.1, np.nan], "prediction": "<script>x</script>"})
    shown = words(frame.rouge.explore(threshold=0.3))
    assert "50.0%" in shown
    assert "no score: 1" in shown
    assert "&lt;script&gt;" in shown
    assert "<script>" not in shown


def test_nothing_to_show_is_said():
    assert "No row has a score" in words(pd.DataFrame({"rouge1_f": [np.nan]}).rouge.explore())


def test_different_settings_are_never_pooled(scored_sample):
    other = scored_sample.rouge.score(beta=2)
    with pytest.raises(rl.RougeError, match="different settings"):
        pd.concat([scored_sample, other]).rouge.explore()
    apart = pd.concat([scored_sample.assign(domain="a"), other.assign(domain="b")])
    with pytest.warns(rl.RougeWarning, match="not comparable"):
        assert parts(apart.rouge.explore(), ipywidgets.Dropdown)[0].options == ("a", "b")
