import pytest
from pydantic import ValidationError

from coursewise.text.pipeline import Pipeline
from coursewise.text.settings import FusionSettings, TextSettings


def stems(text, **settings):
    pipeline = Pipeline(**settings)
    return [stem for stem in pipeline.stems(pipeline.words(text)) if stem]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The robots are learning", ["robot", "learn"]),
        ("<p>Robots&nbsp;&amp; art</p><script>alert(1)</script>", ["robot", "art"]),
        ("when x<y holds in List<Tree>", ["x", "y", "hold", "list", "tree"]),
        ("Ｐｙｔｈｏｎ　３", ["python", "3"]),
        ("C++, C#, C and ASP.NET", ["c++", "c#", "c", "asp", ".net"]),
        ("AI, R, IT, HTML and the web", ["ai", "r", "it", "html", "web"]),
        ("我们的Python数据结构", ["python", "数据结构"]),
        ("work onlineWhen using JavaScript", ["work", "onlin", "use", "javascript"]),
        ("art https://example.org/a/b", ["art"]),
        ("art: www.example.org", ["art"]),
        ("art: calendar.example.ca/city/index.cfm?tree=12,215 or example.edu/list", ["art"]),
        ("数据结构www.example.cn/list", ["数据结构"]),
        ("node.js/react and asp.net/mvc", ["node", "js", "react", "asp", ".net", "mvc"]),
        ("", []),
    ],
)
def test_text_becomes_stems(text, expected):
    assert stems(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "same"),
    [
        ("es", "la programación de los juegos", "programaciones juego"),
        ("ru", "и книги", "книга"),
        ("hi", "किताबें", "किताब"),
    ],
)
def test_other_languages_are_stemmed_and_lose_their_stop_words(language, text, same):
    assert stems(text, language=language) == stems(same, language=language)
    assert len(stems(same, language=language)) == len(same.split())


def test_a_language_without_a_stemmer_still_loses_its_stop_words():
    assert stems("toán và lý", language="vi")[0] == "toán"
    assert "và" not in stems("toán và lý", language="vi")


def test_own_stop_words_are_dropped():
    assert stems("ACME robots 学堂", stop_words=("Acme", "学堂")) == ["robot"]


def test_own_terms_stay_whole_but_never_cut_a_word():
    terms = ("Node.js", "机器学习", "WHO", "art")
    assert stems("node.js与机器学习, who starts", terms=terms) == ["node.js", "机器学习", "who", "start"]


def test_courses_in_a_second_language_are_not_related_by_its_stop_words(fit, table):
    spanish = ["Historia de la pintura en el mundo", "Química de la vida en el mar", "Redes de la nube en el aula"]
    index = fit(table(*spanish, "The sin of pride in the novel"))
    assert index.shared_keywords(0, 1) == []
    assert len(index.neighbours.targets) == 0
    assert index.lexicon.pipeline.stems(["sin"]) == ["sin"]


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (TextSettings, {"language": "klingon"}),
        (TextSettings, {"terms": [" "]}),
        (FusionSettings, {"alpha": 0, "beta": 0}),
        (FusionSettings, {"fields": []}),
    ],
)
def test_unusable_settings_are_refused(model, values):
    with pytest.raises(ValidationError):
        model(**values)
