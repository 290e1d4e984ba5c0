"""Lists of nouns, in the singular. Each is matched against the last words of a phrase."""


def listed(text: str) -> frozenset[str]:
    """Entries are parted by spaces, and the words of one entry by underscores."""
    return frozenset(entry.replace("_", " ") for entry in text.split())


JOBS = listed("""
    accountant actor actress actuary administrator adviser advisor agent aide analyst animator apprentice architect
    artist assistant associate astronaut astronomer athlete attendant attorney auditor author babysitter baker banker
    barber barista barrister bartender biologist blacksmith bodyguard bookkeeper bouncer bricklayer broker builder
    butcher captain caregiver carer caretaker carpenter cartoonist cashier caterer ceo cfo chauffeur chef chemist
    chiropractor choreographer cio cleaner clerk coach cofounder co-founder columnist comedian composer concierge
    conductor consultant contractor controller coo cook coordinator cop copywriter counsellor counselor courier cto
    curator custodian dancer dentist designer detective dev developer dietitian diplomat director dishwasher dispatcher
    dj doctor driver economist editor educator electrician emt engineer entrepreneur executive farmer filmmaker
    firefighter fireman fisherman florist foreman founder freelancer gardener groomer guard guide hairdresser
    hairstylist handyman historian homemaker hostess housekeeper housewife hygienist illustrator inspector installer
    instructor intern interpreter investigator janitor jeweler jeweller journalist judge laborer labourer landscaper
    lawyer lecturer librarian lifeguard locksmith lumberjack machinist maid mailman manager marketer mason
    mathematician mechanic medic midwife miner minister model musician nanny novelist nurse nutritionist officer
    operator optician optometrist painter paralegal paramedic pastor pharmacist photographer physician physicist pilot
    planner plumber poet policeman policewoman politician postdoc postman practitioner priest principal producer
    professor programmer psychiatrist publisher rabbi rancher ranger realtor receptionist recruiter rep reporter
    representative researcher roofer sailor salesman salesperson saleswoman scientist sculptor secretary singer soldier
    solicitor songwriter specialist statistician strategist stylist supervisor surgeon surveyor sysadmin tailor teacher
    teller tester technician therapist trader trainer translator trucker tutor underwriter vet veterinarian vp waiter
    waitress welder worker writer zookeeper civil_servant team_lead tech_lead product_owner business_owner
    auctioneer bellhop busboy clown dog_walker exterminator fire_fighter hair_dresser logger masseuse
    nun preacher sales_man stewardess stockbroker stuntman taxidermist undertaker upholsterer mail_carrier
""")
JOB_ENDINGS = ("ologist", "iatrist", "therapist", "ician", "ographer", "smith")
FORMER = listed("former retired ex")
FLOURISHES = listed("""
    accomplished busy dedicated eccentric experienced famous hardworking humble proud successful world-class young
""")
"""Before a job, these are no part of its name."""
OPINIONS = listed("""
    amateur aspiring avid awful bad big born budding careful casual decent excellent fake fast future good great hard
    hobby hopeless horrible keen lousy messy natural nervous ok okay passionate poor quick real role safe slow terrible
    total wannabe would-be language ai helpful virtual free secret double body
    better best worst lazy slow nice competitive recreational night morning
    amazing awesome brilliant fabulous fantastic gifted incredible mediocre reckless skilled talented wonderful
""")
FIELDS = listed("""
    accounting advertising agriculture army aviation banking biotech childcare construction consulting design
    education engineering entertainment fashion film finance forestry government health_care healthcare hospitality hr
    human_resources industry insurance it journalism law logistics manufacturing marketing media medicine military
    mining navy nursing operations pharma politics publishing real_estate recruiting research retail sales science
    sector security service software support tech technology television tourism transport air_force marines police
    fast_food food_service law_enforcement social_work
""")
FORCES = listed("army navy military air_force marines coast_guard national_guard")
WORKPLACES = listed("""
    agency airline airport bakery bank bar bookshop bookstore business cafe café casino center centre charity church
    cinema clinic club college company corporation council daycare dealership diner factory farm firm garage government
    gym hospital hotel kindergarten lab laboratory library magazine mall market mill mine museum newspaper ngo
    nonprofit non-profit nursery nursing_home care_home office park pharmacy plant pub ranch restaurant salon school
    shelter shop spa start-up startup station store studio supermarket theater theatre university warehouse zoo
""")
SCHOOLS = listed("academy college conservatory grade institute kindergarten polytechnic school uni university")
FAMOUS_SCHOOLS = listed("""
    berkeley caltech cambridge columbia cornell dartmouth duke epfl eth harvard iit insead juilliard lse mcgill mit nyu
    oxford princeton sorbonne stanford ucl ucla usc yale
""")
SUBJECTS = listed("""
    accounting anthropology architecture art business chemistry chinese dentistry design drama economics education
    engineering english film finance french geography german history italian japanese journalism law linguistics
    literature management marketing math mathematics maths medicine music nursing pharmacy philosophy physics politics
    science spanish statistics theater theatre
""")
BREEDS = {
    **dict.fromkeys(listed("""
        beagle bulldog chihuahua collie corgi dachshund dalmatian doberman great_dane greyhound hound husky labradoodle
        labrador mastiff mutt pit_bull pitbull pomeranian poodle pug pup puppy retriever rottweiler schnauzer shepherd
        spaniel terrier
    """), "dog"),
    **dict.fromkeys(listed("kitten kitty maine_coon siamese tabby"), "cat"),
}  # fmt: skip
PETS = frozenset(BREEDS) | listed("""
    bee bird budgie bunny canary cat chicken chinchilla cockatiel cockatoo dog donkey duck ferret fish frog gecko gerbil
    goat goldfish guinea_pig hamster hedgehog hen horse iguana lizard macaw parakeet parrot pet pig pony rabbit rat
    bearded_dragon sheep snake tarantula tortoise turtle
""")
VEHICLES = listed("""
    bicycle bike boat bus camper car convertible coupe hatchback hybrid lorry minivan moped motorbike motorcycle pickup
    rv sailboat scooter sedan suv tractor truck van wagon yacht
""")
MAKES = listed("""
    acura audi bmw buick cadillac camaro camry chevrolet chevy chrysler citroen civic corolla corvette dodge ferrari
    fiat ford harley honda hyundai jaguar jeep kia lamborghini lexus mazda mercedes mitsubishi mustang nissan peugeot
    porsche prius renault skoda subaru suzuki tesla toyota volkswagen volvo vw
""")
DWELLINGS = listed("""
    apartment bungalow cabin caravan castle condo cottage dorm dormitory duplex farm farmhouse flat home house
    boat houseboat housing loft mansion penthouse ranch studio townhouse trailer van villa
""")
SETTINGS = listed("""
    area beach campus city coast country countryside desert forest hill island lake mountain neighborhood neighbourhood
    suburb town valley village wood
""")
POSSESSIONS = DWELLINGS | listed("""
    aquarium camera canoe cello collection computer console dishwasher drone drum_kit garden guitar ipad iphone kayak
    kindle laptop library macbook piano playstation pool printer saxophone smartphone surfboard tablet telescope
    television treadmill trumpet tv ukulele violin xbox
""")
PASTIMES = listed("""
    badminton banjo baseball basketball bass bridge cello chess clarinet cricket dnd drum flute football frisbee golf
    guitar handball hockey lacrosse piano pickleball poker rugby saxophone soccer softball squash tennis trumpet
    accordion harmonica harp keyboard oboe organ trombone tuba viola sport dart billiard lego puzzle crossword
    martial_art gymnastic
    ukulele video_game board_game violin volleyball yoga pilates karate judo taekwondo ballet crossfit pottery
""")
CHILDREN = listed("child kid son daughter twin triplet stepson stepdaughter stepchild toddler boy girl baby")
SIBLINGS = listed("brother sister sibling stepbrother stepsister half-brother half-sister")
RELATIVES = {
    **dict.fromkeys(("wife", "husband", "spouse"), "spouse"),
    **dict.fromkeys(("girlfriend", "boyfriend", "fiance", "fiancee", "fiancé", "fiancée"), "partner"),
    **dict.fromkeys(("mother", "mom", "mum"), "mother"),
    **dict.fromkeys(("father", "dad"), "father"),
    **{word: word for word in ("son", "daughter", "brother", "sister")},
}
KIN = RELATIVES | {"parents": "parents", "family": "family"}
PLANS = listed("basic business enterprise essentials free growth plus premium pro professional standard starter team")
CHAINS = listed("best_buy home_depot burger_king old_navy dairy_queen whole_foods pizza_hut taco_bell dollar_general")
"""Employers whose names, in lower case, look like other words."""
COMPANIES = listed("adobe amazon apple facebook google ibm intel meta microsoft netflix openai oracle shopify stripe")
PRODUCTS = listed("""
    adobe amazon android angular apple aws azure chrome discord docker emacs excel facebook figma firefox gcp git
    github gitlab gmail go google hubspot ibm instagram intel ios iphone jira kafka kotlin kubernetes linux mac macos
    meta microsoft mongodb mysql neo4j netflix node notion openai oracle outlook postgres postgresql python react redis
    rust salesforce shopify slack spotify sqlite stripe teams twitter typescript ubuntu vim vscode vue whatsapp windows
    wordpress youtube zoom
""")
"""What people "move to" or "live in" without changing their address."""
REGIONS = listed("""
    afghanistan albania algeria america angola argentina armenia australia austria azerbaijan bahamas bahrain
    bangladesh belarus belgium bolivia bosnia bosnia_and_herzegovina botswana brazil britain bulgaria cambodia cameroon
    canada chile china colombia congo costa_rica croatia cuba cyprus czechia czech_republic denmark dominican_republic
    ecuador egypt el_salvador england estonia ethiopia fiji finland france georgia germany ghana greece guatemala haiti
    holland honduras hungary iceland india indonesia iran iraq ireland israel italy jamaica japan jordan kazakhstan
    kenya korea kuwait laos latvia lebanon libya lithuania luxembourg madagascar malaysia mali malta mexico moldova
    mongolia morocco mozambique myanmar namibia nepal netherlands new_zealand nicaragua nigeria north_korea norway oman
    pakistan palestine panama paraguay peru philippines poland portugal puerto_rico qatar romania russia rwanda
    saudi_arabia scotland senegal serbia slovakia slovenia somalia south_africa south_korea spain sri_lanka sudan
    sweden switzerland syria taiwan tanzania thailand trinidad_and_tobago tunisia turkey uae uganda uk ukraine
    united_kingdom united_states uruguay us usa uzbekistan venezuela vietnam wales yemen zambia zimbabwe
    africa asia europe north_america south_america scandinavia middle_east midwest east_coast west_coast new_england
    pacific_northwest
    alabama alaska arizona arkansas california colorado connecticut delaware florida hawaii idaho illinois indiana iowa
    kansas kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri montana nebraska
    nevada new_hampshire new_jersey new_mexico north_carolina north_dakota ohio oklahoma oregon pennsylvania
    rhode_island south_carolina south_dakota tennessee texas utah vermont virginia west_virginia wisconsin wyoming
    alberta british_columbia manitoba nova_scotia ontario quebec queensland bavaria catalonia kerala punjab yorkshire
""")
CITIES = listed("""
    abu_dhabi accra adelaide amsterdam ankara antwerp athens atlanta auckland austin baghdad baltimore bangalore
    bangkok barcelona beijing beirut belfast belgrade bengaluru berlin birmingham bogota bordeaux boston brisbane
    bristol brooklyn brussels bucharest budapest buenos_aires cairo calgary cape_town cardiff chennai chicago cleveland
    cologne copenhagen dallas delhi denver detroit dhaka doha dubai dublin edinburgh florence frankfurt geneva ghent
    glasgow hamburg hanoi helsinki hong_kong honolulu houston hyderabad istanbul jakarta jerusalem johannesburg karachi
    kolkata krakow kuala_lumpur kyiv kyoto la lagos lahore las_vegas leeds lima lisbon liverpool london los_angeles
    lyon madrid manchester manhattan manila marseille melbourne mexico_city miami milan minneapolis montreal moscow
    mumbai munich nairobi naples nashville new_delhi new_orleans new_york new_york_city nyc orlando osaka oslo ottawa
    paris perth philadelphia phoenix pittsburgh portland porto prague pune riga rio rio_de_janeiro riyadh rome
    rotterdam san_antonio san_diego san_francisco san_jose santiago sao_paulo seattle seoul seville shanghai shenzhen
    singapore sofia stockholm sydney taipei tallinn tehran tel_aviv tokyo toronto toulouse valencia vancouver venice
    vienna vilnius warsaw washington wellington zagreb zurich
""")
GIVEN_NAMES = listed("""
    adam ahmed aisha alex alice amy ana andrew anna ben bob carlos chris dan daniel dave david elena emily emma fatima
    hans helen ivan jack james jane jennifer jim joe john jose julia karen kate laura linda lisa lucy maria mark mary
    matt michael mike mohammed olga omar paul peter pierre priya rachel raj richard robert sam sarah sophie steve susan
    tom wei yuki
""")
ACTIONS = listed("""
    bake build buy clean collect cook drink eat enjoy find fix get give go grow hang help hope keep know learn listen
    make need plan play practice read ride run see sell sing sit sleep speak spend stay swim take talk teach think
    travel try use visit volunteer walk want watch wear wish write
""")
"""After "and", one of these starts what else the speaker does, and is no item of a list."""
STREETS = listed("street road avenue lane drive boulevard st rd ave")
NOT_JOBS = listed("""
    admin adult atheist beginner believer catholic christian citizen coward customer cyclist democrat drinker dreamer
    enthusiast expert extrovert failure fan feminist foodie fool friend gamer geek grandmother guest guy hiker idiot
    immigrant lady liar local loner lover man member mess millennial mother nerd newbie optimist orphan parent patient
    person pessimist reader resident romantic runner smoker snob student subscriber survivor swimmer teenager tourist
    twin user vegetarian veteran visitor volunteer winner woman addict diabetic american italian aquarius
    procrastinator napper eater wizard perfectionist workaholic player thinker sleeper
""")
NOT_BELONGINGS = listed("""
    accent account allergy appointment beard boss bug chance choice cold cough date deadline degree disease dream error
    exam favor feeling fever flight friend goal habit headache hobby idea injury interview issue job meeting minute
    mortgage neighbor nephew order party phobia plan problem project question reservation rule sandwich scar secret
    soup steak story subscription suggestion tattoo test theory ticket voice function file server table list roommate
    room seat booking foundation blog channel license licence podcast website
""")
