import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.features.doctor.addresses import from_host, from_url


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgres://db/app", "postgresql://db:5432"),
        ("postgresql+asyncpg://app@db:6543/app?sslmode=require", "postgresql://db:6543"),
        ("jdbc:mariadb://one:1,two:2/app?user=a@b", "mysql://one:1"),
        ("sqlserver://db:1433;user=a@b", "sqlserver://db:1433"),
        (" REDIS://[::1] ", "redis://[::1]:6379"),
        ("https://example.invalid/@me?a=b", "https://example.invalid:443"),
    ],
)
def test_a_url_is_shown_as_protocol_host_and_port(url, shown):
    assert str(from_url(url)) == shown


@pytest.mark.parametrize(
    "url", ["db:5432", "bolt://db", "sqlite:///a.db", "http://a:b", "http://[", "http://a b", "redis://a:0"]
)
def test_a_url_that_leads_nowhere_is_refused(url):
    with pytest.raises(ValueError, match=r"scheme|host|port"):
        from_url(url)


@given(st.text("ab1/#?@:[]%, é", min_size=1))
def test_an_unescaped_password_does_not_change_the_address(password):
    address = from_url(f"postgres://app:{password}" + "@db/app")
    assert address == ("postgresql", "db", 5432, "app", "", "app", True)


def test_a_usual_port_tells_the_protocol():
    assert [from_host("db", port).protocol for port in (5432, 6379, 3306, 80)] == [
        "postgresql",
        "redis",
        "mysql",
        "tcp",
    ]
