"""Words that signal each aspect, outright or by implication. Model-written, in `clean` form."""

_WORDS = {
    "scenery": """
        view scenery scenic landscape panorama panoramic viewpoint overlook lookout sunset sunrise
        nature wildlife garden beach sea sand waterfall lake mountain canyon forest architecture
        building facade mural ruins pyramid monument sculpture painting artwork collection exhibit
        exhibition atmosphere ambience ambiance setting surroundings decor decoration theming
        lighting beautiful beauty gorgeous stunning breathtaking picturesque majestic charming cozy
        cosy ugly photo
    """,
    "fun": """
        fun entertaining entertainment entertained enjoyable boring bored dull tedious interesting
        exciting excitement thrill thrilling adventure activity activities show performance
        performer music band concert dance dancing party disco karaoke game ride coaster
        rollercoaster slide parade fireworks zipline snorkeling snorkelling diving kayak kayaking
        swimming hike hiking excursion things_to_do nothing_to_do much_to_do
    """,
    "price": """
        price priced pricing pricey pricy overpriced expensive inexpensive cheap cheaper affordable
        cost costly fee fare rate charge charged overcharged surcharge pay paid paying money dollar
        euro pound peso rupee bill value bargain discount offer free_entry free_admission
        reasonable reasonably extortionate exorbitant rip_off rip-off ripoff ripped_off scam budget
        wallet tip penny
    """,
    "crowds": """
        queue queued queuing queueing line lineup crowd crowded overcrowded uncrowded packed busy
        busiest rammed heaving jammed mobbed swarming throng horde masses congested capacity crush
        pushing shoving crammed empty deserted wait waited waiting fastpass fast_pass express_pass
        many_people few_people lots_of_people many_tourists to_ourselves
    """,
    "transport": """
        location located situated central centrally close_to near nearby far remote isolated
        distance access reach get_to get_there getting_there transport transportation transfer
        shuttle taxi cab uber bus metro subway tube train tram station ferry cable_car airport car
        drive road traffic parking car_park valet walkable on_foot
    """,
    "service": """
        service staff employee worker team crew waiter waitress server waiting_staff bartender
        reception receptionist front_desk concierge manager management owner host hostess guide
        ranger cast_member friendly unfriendly helpful unhelpful attentive inattentive polite
        impolite courteous welcoming hospitality professional unprofessional rude arrogant attitude
        ignored slow prompt booking reservation check-in check_in complaint refund organized
        organised disorganized disorganised
    """,
    "facilities": """
        facility facilities amenity amenities infrastructure equipment maintenance maintained upkeep
        toilet restroom washroom bathroom loo locker pool jacuzzi spa gym elevator lift escalator
        stairs ramp wheelchair accessibility sign signage signposted path walkway bench seat seating
        chair lounger sunbed shade furniture terrace wifi wi-fi internet air_conditioning heating
        broken out_of_order run_down rundown outdated dated renovation refurbishment
    """,
    "cleanliness": """
        clean cleaned cleaning cleaner cleanliness unclean spotless immaculate pristine tidy untidy
        dirty dirt filthy filth grimy grubby hygiene hygienic unhygienic unsanitary litter trash
        garbage rubbish dust dusty stain stained sticky mold mould moldy mouldy damp musty smell
        smelled smelt smelly odor odour stink stank stench cockroach roach flies rat mice bedbug bug
        hair seaweed polluted
    """,
    "food": """
        food meal eat ate cuisine dish menu buffet breakfast brunch lunch dinner snack taste tasted
        tasty tasteless flavor flavour delicious yummy bland salty greasy soggy stale undercooked
        overcooked burnt cooked portion ingredient starter appetizer meat steak fish seafood chicken
        rice curry pasta pizza burger fries taco sushi salad soup bread sandwich dessert cake
        ice_cream drink cocktail wine beer coffee tea
    """,
    "lodging": """
        room bedroom suite cabin bungalow villa apartment lodge lodging accommodation hostel
        guesthouse campsite campground stay stayed staying bed bedding mattress pillow sheet linen
        blanket duvet towel shower hot_water balcony minibar wardrobe closet tv television sleep
        slept sleeping soundproof soundproofing thin_walls
    """,
    "education": """
        learn learned learnt learning educational education educate instructive informative
        information explanation explain explained teach taught knowledge knowledgeable insight
        insightful enlightening enriching history historic historical heritage culture cultural
        science scientific geology archaeology tradition legend story stories workshop audio_guide
        audioguide interactive lesson
    """,
}

ASPECT_WORDS = {
    aspect: tuple(word.replace("_", " ") for word in words.split())
    for aspect, words in _WORDS.items()
}
