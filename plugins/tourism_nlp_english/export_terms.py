"""The headers and platform text of English exports."""

from tourism_nlp.language import ExportTerms

COLUMN_NAMES = {
    role: names.split(", ")
    for role, names in {
        "text": "text, review, review text, review body, review content, comment, comment text, "
        "comment content, content, body, feedback, opinion, sentence, reviews, comments, texts",
        "title": "review title, title, headline, review headline",
        "rating": "rating, stars, star rating, review rating, star, score, review score, ratings",
        "place": "place, attraction, hotel, restaurant, museum, site, venue, poi, destination, "
        "business",
        "date": "date, review date, published date, published at, published, posted, created at, "
        "visit date, date of visit, timestamp, datetime, time, month",
        "label": "label, sentiment, class, polarity, target, labels",
    }.items()
}

EXPORT_TERMS = ExportTerms(
    header_words={
        "review": "review, reviewed, comment, commented, opinion, feedback, remark, testimonial",
        "text": "text, body, content, snippet, message, verbatim, txt",
        "title": "title, headline, heading, subject, summary",
        "liked": "liked, like, pro, positive, pos, good, best, loved, enjoyed, advantage, "
        "strength, plus, highlight, upside, praise",
        "disliked": "disliked, dislike, didn t, did not, not like, not liked, liked least, "
        "like least, cons, negative, neg, bad, worst, disadvantage, weakness, complaint, "
        "improve, improvement, minus, lowlight, downside, drawback, problem",
        "reply": "reply, replies, replied, response, responded, answer, answered",
        "owner": "owner, management, manager, host, merchant",
        "translation": "translated, translation",
        "rating": "rating, rated, star, score, bubble, grade, mark, satisfaction, scale",
        "overall": "overall, total, general, global",
        "average": "average, avg, mean, aggregate",
        "subscore": "cleanliness, clean, service, staff, food, value for money, comfort, "
        "facilities, atmosphere, sleep, wifi, breakfast, accuracy, communication, sub",
        "count": "count, cnt, num, number, likes, vote, helpful, contribution, night, age, level, "
        "price, cost, photo, image, picture, follower, rank, position, length, page",
        "date": "date, time, datetime, timestamp, month, day, created, create, when, ts",
        "published": "published, publish, posted, post, written, submitted, submission",
        "visit": "visit, visited, stay, stayed, travel, trip, check in, checkin, check out, "
        "checkout, arrival, departure, experience, booked",
        "scrape": "scrape, scraped, scraping, crawl, crawled, updated, update, modified, edited, "
        "extracted, extraction, collected, fetched, retrieved, export, exported, import, "
        "imported, downloaded, inserted, sync, synced",
        "place": "place, hotel, restaurant, attraction, museum, venue, poi, business, property, "
        "listing, accommodation, shop, store, branch, outlet, park, resort, hostel, "
        "establishment, company, spot, sight, tour",
        "location": "location, destination, site",
        "name": "name",
        "id": "id, uid, uuid, guid, key, code",
        "url": "url, link, permalink, href",
        "author": "author, user, reviewer, guest, customer, client, visitor, traveler, traveller, "
        "member, nickname, nick, profile, commenter, contributor, by",
        "source": "source, platform, channel, website, ota",
        "other": "country, city, state, region, province, nationality, origin, from, address, "
        "language, lang, locale, room, type, category, tag, device, gender, sex, status, query, "
        "search, keyword, phone, ip, avatar, dish, since, joined, birth, group, purpose, badge",
        "ignored": "of, the, a, at, on, in, for, your, you, what, did, utc, iso, local, original, "
        "full, raw, value, data, info, out",
    },
    months=(
        *("january", "february", "march", "april", "may", "june", "july", "august"),
        *("september", "october", "november", "december"),
    ),
    relative_date=r"\bago$|\bago on\b|^(?:yesterday|today|just now|last (?:week|month|year))$",
    rating_words={
        1: "terrible, very poor, very bad, awful, very dissatisfied, one star",
        2: "poor, bad, dissatisfied, two stars",
        3: "average, fair, okay, ok, three stars",
        4: "very good, good, satisfied, four stars",
        5: "excellent, very satisfied, five stars",
    },
    score_titles="exceptional, wonderful, superb, fabulous, pleasant, passable, disappointing, "
    "great, amazing, perfect, horrible, nice",
    rating_unit="stars?|bubbles?|points?",
    rating_divider="out of|of",
    place_name=r"\b(?:hotel|hostel|inn|resort|lodge|suites|restaurant|caf[eé]|bistro|grill|museum|"
    r"gallery|park|gardens?|beach|castle|palace|cathedral|temple|tower|zoo|aquarium)\b",
    not_a_name=r"\b(?:very|not|was|were|room|double|twin|single|couples?|family|solo|friends|"
    r"business|leisure|united)\b",
    sheet_name="sheet|page",
    anonymous=r"anonym\w*|unknown|(?:an? )?(?:\w+ )?(?:user|guest|member|travell?er|customer)",
    nothing=r"(?:absolutely |there (?:was|is) )?(?:nothing|none|nil|n ?a)(?: (?:at all|really|much|"
    r"in particular|special|bad|negative|comes to mind|to \w+(?: about| of)?|"
    r"(?:that )?(?:i|we) (?:can think of|did ?n[o ]?t like|disliked)))*|"
    r"no(?: (?:negative|positive|complaint|issue|problem|comment)s?)?",
    reply_marker=r"(?:response|reply) from (?:the )?(?:owner|hotel|host|property|management)|"
    r"(?:owner|hotel|host|property|management|manager|business)(?:['’]s)? "
    r"(?:response|reply|replied)",
    reply_formula=r"\bdear (?:guest|customer|sir|mr|valued|travell?er)|"
    r"thanks?(?: you)?(?: \w+ much)? "
    r"for (?:your (?:\w+ )?(?:review|feedback|comment|visit|stay)|taking the time|choosing|staying|"
    r"sharing|visiting)|welcom(?:e|ing) you (?:back|again)|we (?:apologi[sz]e|are (?:\w+ )?sorry)",
    translation_marker="translated by google",
    original_marker="original",
    read_more=r"(?:…|\.\.\.)\s*(?:read |show |see )?more|\n(?:read|show|see) (?:more|less)",
)
