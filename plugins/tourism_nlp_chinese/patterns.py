"""Patterns for what holds no opinion: figures, addresses and enquiries.

The patterns read normalized text, in which digits and punctuation are ASCII. Every repeat that can
be given back is bounded, so the work at each position is too, and the time is linear. A hint or an
outline is a quicker pattern that spares most texts the full one.
"""

import re

_NUMERALS = "零〇一二两三四五六七八九十百千万"
_SMALL = r"(?:\d{1,2}|[一二两三四五六七八九十]{1,3})"
_ARABIC = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,9})(?:\.\d{1,2})?"
_NUMBER = rf"(?:{_ARABIC}[百千万]?|几?[{_NUMERALS}]{{1,9}}几?)"
_AMOUNT = rf"(?:{_NUMBER}[-~到至])?{_NUMBER}[多来余]?"

_PHONE = (
    r"(?:\+?86[- ]?)?1[3-9]\d[- ]?\d{4}[- ]?\d{4}(?!\d)|1[3-9]\d\*{4}\d{4}"
    r"|[48]00[- ]?\d{3}[- ]?\d{4}(?!\d)|[48]00[- ]\d{4}[- ]\d{3}(?!\d)"
    r"|(?:\(0\d{2,3}\)|0\d{2,3})[- ]{0,2}\d{3,4}[- ]?\d{4}(?!\d)|[2-9]\d{6,7}(?![\d元块人年])"
)

_PER_HEAD = "(?:/[人位张个次份晚]|[一每][人位张])?"
_MONEY = (
    rf"(?:(?:[¥$]|rmb) ?{_ARABIC}元?"
    rf"|{_AMOUNT} ?(?:元钱?(?![宵旦化素]|及第)|块钱|[毛角]钱|rmb|人民币|大洋|美元|美金|港币)"
    # 块 also counts stones, and 一块 also means "together".
    rf"|(?!一块[^五]){_AMOUNT}块(?!儿|石|大石|巨石|碑|砖|田|地|肉|木|玻璃|牌|区)"
    rf"(?:[1-9五](?![\d个人位张瓶碗份次斤]))?){_PER_HEAD}"
)

_DAY = rf"{_SMALL}[日号]"
_YEAR = r"(?:(?:19|20)\d\d|[一二][九零〇][零〇一二三四五六七八九]{2})"
_DATE = (
    rf"{_YEAR}[-/.]\d{{1,2}}[-/.]\d{{1,2}}(?!\d)[日号]?|\d{{1,2}}[-/.]\d{{1,2}}[-/.]{_YEAR}(?!\d)"
    rf"|(?:(?:{_YEAR}|\d\d)年)?(?!三月初?三(?![日号十])){_SMALL}月(?:份|{_DAY}|\d{{1,2}}(?![\d个人点元块])|[初底]|[上中下]旬)?"
    rf"|{_YEAR}年(?!历史|的历史|前|多)|\d{{1,2}}\.\d{{1,2}}[日号]|(?:星期|礼拜)[一二三四五六日天]"
)

_PART_OF_DAY = "(?:凌晨|清晨|早晨|早上|上午|中午|下午|傍晚|晚上|夜里)"
_MINUTES = rf"(?:钟|半|整|[一三]刻|[0零]?{_SMALL}分(?!钟)|[0-5]\d(?!\d))"
_CLOCK = (
    r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?(?!\d)(?: ?[ap]m)?"
    # 一点 is mostly "a little", and 两点 or 三点 often count remarks.
    rf"|(?!一点){_SMALL}点(?!建议|意见|不足|原因|感受|问题|注意|要注意|需要|:)"
    rf"(?:{_MINUTES}|多钟?)?|一点(?:钟|半(?!点))"
)
_TIME = (
    rf"(?:{_PART_OF_DAY}?(?:{_CLOCK})|{_PART_OF_DAY}(?:一点(?![都也不儿点])多?|{_SMALL}时))"
    rf"(?:[-~到至]{{1,2}}{_PART_OF_DAY}?(?:{_CLOCK}))?"
)

# The look-ahead lets most positions fail in one step; the look-behind keeps a number whole.
_FIGURES = re.compile(
    rf"(?=[\d{_NUMERALS}几¥$r+(凌清早上中下傍晚夜星礼])(?!(?<=[\d第])[\d{_NUMERALS}])"
    rf"(?:{_PHONE}|{_DATE}|{_TIME}|{_MONEY})"
)
_FIGURES_HINT = re.compile(
    rf"[0-9{_NUMERALS}几多来余星礼](?:(?<=\d)| ?[元块毛角点时月年期拜r]|人民币|大洋|美[元金]|港币)"
)

# Nothing marks where a name starts, so names leave out the characters that sentences are made of.
_NAME = (
    "(?![的了在于是很太不没去到来往从离和与有就也都还但这那个条最真挺好差美贵坑玩看走爱我你"
    "省市县区])[一-鿿]"
)
_PROVINCE = (
    "(?:(?:河北|山西|辽宁|吉林|黑龙江|江苏|浙江|安徽|福建|江西|山东|河南|湖北|湖南|广东|海南|四川|贵州"
    "|云南|陕西|甘肃|青海|台湾|内蒙古|广西|西藏|宁夏|新疆)(?:省|(?:壮族|回族|维吾尔)?自治区)?)"
)
_CITY = (
    "(?:(?:哈尔滨|石家庄|张家界|张家口|秦皇岛|连云港|景德镇|都江堰|峨眉山|武夷山|防城港|乌鲁木齐|呼和浩特"
    f"|(?:{_NAME}){{2}})(?<![城超夜集闹股])(?<![大之]都)市)"
)
_COUNTY = f"(?:(?:{_NAME}){{2,3}}(?:(?<!自治)县|(?<![景园地小社厂游闹郊])区))"
_TOWN = f"(?:(?:{_NAME}){{2,3}}(?<![古小])(?:镇|乡|村|街道))"
_ROAD_KIND = "[东西南北中]?(?:路|街|大道|大街|巷|胡同)"
_HOUSE = rf"(?:\d{{1,5}}(?:-\d{{1,3}})?|[{_NUMERALS}]{{1,5}})号(?![线门车船厅馆口码导讲])"
_STREET = (
    f"(?:(?:{_NAME}){{1,4}}{_ROAD_KIND}{_HOUSE}|(?:{_NAME}){{2,3}}{_ROAD_KIND}(?![上边线况程]))"
)
_ADDRESS = re.compile(
    f"(?:{_PROVINCE}(?:{_CITY}{_COUNTY}?|{_COUNTY})|{_CITY}{_COUNTY}){_TOWN}{{0,2}}{_STREET}?"
    f"|(?:{_CITY}|(?:{_NAME}){{2}}[县区](?<![景园]区|治县))(?:{_TOWN}{{1,2}}{_STREET}?|{_STREET})"
    f"|(?:{_NAME}){{2}}{_ROAD_KIND}{_HOUSE}"
)
_ADDRESS_HINT = re.compile("[省市县号镇区](?:(?<!区)|(?<!景区).{2,4}[路街乡村])")
_ADDRESS_OUTLINE = re.compile(
    rf"[市县区](?<![景园]区).{{1,5}}[县区镇乡村街路道巷胡]|[路街道巷同][-\d{_NUMERALS}]{{1,9}}号"
    f"|{_PROVINCE}.{{2,4}}[市县区]"
)

_PRACTICAL = (
    "票|门|开放|营业|预约|预订|停车|公交|地铁|车|船|带|寄存|租|厕所|卫生间|电梯|索道|导游|讲解|餐|住宿"
    "|多少钱|收费|优惠|免费|退|电话|地址|身份证|拍照|小孩|儿童|老人|学生|进|到|时间"
)
_ASKS = "吗|多少|如何|怎么|有没有|能不能|可不可以|要不要|需不需要|是否"
_WHEN = "(?:什么时候|啥时候|几点钟?)"
_ENQUIRY = re.compile(
    rf"请问|咨询一下|有[谁人]知道|(?:{_WHEN}|在哪|哪里[有能可买坐]|怎么[走去]|多[久远]|几路).*\?"
    rf"|^(?=.*(?:{_PRACTICAL}))(?:.*(?:{_ASKS}).*\?|.*吗\W?)$"
    rf"|^.{{0,6}}(?:{_WHEN}(?:[开关]门|开放|开始|结束|[开闭][园馆]|发车)|在哪[里儿]?(?:[取买]票|上车)?"
    r"|怎么[走去]|(?:门票|票价)多少钱?)[呢啊呀]?\W?$"
)
ENQUIRY_HINT = re.compile(r"\?|吗|问|哪|询|几点|么时候|啥时候|怎么[走去]|多少|知道")

# A question that holds one of these is rhetorical, or reports an experience.
_OPINION = re.compile(
    "(?<![能可要需])不|(?<!有)没|(?<![你您])好|还(?![有开])|[美差贵值坑骗烂脏脸再也都才叫]"
    "|这么|这样|那么|这是|难道|凭什么|为什么|到底|意思|意义|必要|良心|素质|态度|服务|管理|诚信|浪费"
    "|特色|亮点|看点|风景|景色|山水|体验|监管|部门|你们|很|非常|告诉|(?<![谁人])知道|(?<![请想])问|人家"
)
_MAX_ENQUIRY_LENGTH = 24


def remove_figures(text: str) -> str:
    """`text` without its addresses, phone numbers, dates, times and amounts of money."""
    if _ADDRESS_HINT.search(text) and _ADDRESS_OUTLINE.search(text):
        text = _ADDRESS.sub("", text)
    return _FIGURES.sub("", text) if _FIGURES_HINT.search(text) else text


def is_enquiry(clause: str) -> bool:
    """Whether a clause, with the mark that ends it, only asks for information."""
    short = len(clause) <= _MAX_ENQUIRY_LENGTH
    return bool(short and _ENQUIRY.search(clause) and not _OPINION.search(clause))
