"""Text in Unicode, and in the code pages of Windows and of Asia."""

import pytest
from tables import one_column, values

from lefa.data.table import read_like

WORDS = {
    "French": ("cp1252", "Genève,Besançon,livraison retardée,reçu abîmé,échange demandé"),
    "German": ("cp1252", "München,Köln,Größe falsch,Lieferung verspätet,Rückgabe gewünscht"),
    "Spanish": ("cp1252", "Málaga,La Coruña,envío dañado,devolución,atención rápida"),
    "Portuguese": ("cp1252", "São Paulo,Belém,não recebido,devolução,preço errado"),
    "Swedish": ("cp1252", "Göteborg,Malmö,försenad leverans,återbetalning,fel färg"),
    "Polish": ("cp1250", "Łódź,Wrocław,opóźniona przesyłka,zwrot pieniędzy,błędny rozmiar"),
    "Czech": ("cp1250", "Plzeň,České Budějovice,zpožděná zásilka,vrácení peněz,špatná velikost"),
    "Hungarian": ("cp1250", "Győr,Pécs,késő szállítás,visszatérítés,sérült termék"),
    "Russian": ("cp1251", "Москва,Казань,задержка доставки,возврат денег,неверный размер"),
    "Greek": ("cp1253", "Αθήνα,Πάτρα,καθυστέρηση παράδοσης,επιστροφή χρημάτων,λάθος μέγεθος"),
    "Turkish": ("cp1254", "İzmir,Muğla,geç teslimat,yanlış ürün,ödeme başarısız"),
    "Hebrew": ("cp1255", "ירושלים,חיפה,משלוח מאוחר,החזר כספי,מידה שגויה"),
    "Arabic": ("cp1256", "القاهرة,الرياض,تأخر التوصيل,استرداد المبلغ,مقاس خاطئ"),
    "Lithuanian": ("cp1257", "Šiauliai,Klaipėda,vėluojantis siuntinys,pinigų grąžinimas,sugadinta prekė"),
    "Thai": ("cp874", "กรุงเทพ,เชียงใหม่,จัดส่งล่าช้า,ขอคืนเงิน,สินค้าเสียหาย"),
    "Japanese": ("cp932", "東京,大阪,配達が遅い,返金してください,サイズ違い"),
    "Chinese": ("gbk", "北京,上海,送货太慢,申请退款,商品损坏"),
    "Taiwanese": ("big5", "台北,高雄,送貨太慢,申請退款,商品損壞"),
    "Korean": ("cp949", "서울,부산,배송 지연,환불 요청,상품 파손"),
}


@pytest.mark.parametrize("n_rows", [10, 300])
@pytest.mark.parametrize("language", WORDS)
def test_code_pages(read, language, n_rows):
    encoding, words = WORDS[language]
    labels = words.split(",") * (n_rows // 5)
    with pytest.warns(UserWarning, match="encoding is a guess.*encoding="):
        assert values(read(one_column(labels, "y", "x").encode(encoding)).Y["y"]) == labels


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_read_without_a_warning_however_odd_it_looks(read, encoding):
    labels = ["é", "€Ã©#@$%^&*{}~", "😀"] * 10
    assert values(read(one_column(labels, "y", "x").encode(encoding)).Y["y"]) == labels


@pytest.mark.filterwarnings("ignore:.*encoding is a guess")
def test_a_code_page_is_remembered_only_if_it_was_named(read, write):
    french, polish = (one_column(WORDS[name][1].split(",")) for name in ("French", "Polish"))
    guessed = read(french.encode("cp1252")).reading
    assert read_like(write(polish.encode("cp1250")), guessed)[0].X["x"][0] == "Łódź"
    named = read(polish.encode("cp1250"), encoding="cp1250").reading
    for encoding in ("cp1250", "utf-8"):
        assert read_like(write("x\nŁ\n".encode(encoding)), named)[0].X["x"][0] == "Ł"
