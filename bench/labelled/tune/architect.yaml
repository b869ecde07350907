user: ines
timezone: Europe/Lisbon
language: en
kinds:
  drawing:
    app: Vectorworks
    seconds: 85
    frames: ["{}.vwx", "{} rev {n}.vwx"]
    forms: "{topic} detail | sketch {date} | Untitled {n} | option {n} | {topic} study"
  letter:
    app: Pages
    seconds: 60
    frames: ["{}", "{} — Edited", "{} copy {n}"]
    forms: "Memo on {topic} | Untitled {n} | Call notes {date} | Letter to {first}"
  mail:
    app: Mail
    seconds: 35
    brief: true
    frames: ["{}", "Re: {}", "Fwd: {}"]
    forms: "{topic} | Price for {topic} | Tomorrow | Photos | One more thing | {topic}, revised | Can you call me"
  preview:
    app: Preview
    seconds: 35
    frames: ["{}.pdf", "{}.pdf – Page {n} of 12"]
    forms: "{topic} datasheet | Scan {id} | attachment-{n} | {last} estimate"
  web:
    app: Safari
    seconds: 30
    frames: ["{}"]
    forms: "{topic} - Ecosia | {topic} dimensions - Ecosia | {topic} on Pinterest | {topic} {topic} - Ecosia"
generic:
  - [8, Mail, 22, "All Inboxes – {number} messages"]
  - [2, Mail, 40, New Message]
  - [5, WhatsApp, 25, WhatsApp]
  - [3, Messages, 25, "{person}"]
  - [3, Safari, 6, Start Page]
  - [3, Finder, 9, Recents]
  - [2, Vectorworks, 9, Export PDF]
  - [2, Preview, 12, "IMG_{number}.HEIC"]
  - [1, FaceTime, 200, FaceTime]
behaviors:
  - {name: Browsing, match: [Instagram, Dezeen]}
no_project:
  with: Rui Matos | Clara Pinho
  about: surf forecast | birthday present | cat food | dentist | sourdough starter | ferry timetable | oak shelves
  web: Instagram | Dezeen | Público | Spotify | IKEA | Idealista
  mail: Your order has shipped | Dinner on Saturday | Weekly digest
projects:
  - name: Almeida house
    description: Extension and new roof, now on site
    match: [Almeida]
    called: Almeida | 2407
    weight: 5
    with: Sofia Almeida | Nuno Reis | Rui Matos
    about: zinc gutter | rooflight | stair balustrade | underfloor heating | steel beam | lime render | sliding door | snag list
    drawing: Almeida GA plans | 2407 sections | 2407 joinery | Roof build-up
    letter: Site visit 14 | Payment certificate 5 | Variation order
    mail: Almeida - windows delayed | Damp in the back wall | Tile samples
    text: The scaffold comes down once the flashing is signed off
  - name: Library competition
    description: Open call, two A1 boards
    called: Library | Tavira
    weight: 4
    days: [1, 15]
    with: Clara Pinho | Hugo Sena
    about: reading room | timber vault | daylight factor | courtyard | book stacks | site model | axonometric
    drawing: Boards | Massing | Tavira site plan
    letter: Concept text | Area schedule
    preview: Competition brief | Answers to entrants
    mail: Renders first pass | Anonymous code
    text: A shaded public room between the market and the river
  - name: Café Lume
    description: Fit-out of a corner shop
    match: [Lume, café]
    called: Lume | 2511
    weight: 3
    with: Marta Quental | Nuno Reis
    about: terrazzo counter | kitchen extract | pendant lights | banquette | accessible toilet | signage | grease trap
    drawing: Lume layout | 2511 ceiling plan | Bar elevations
    mail: Espresso machine spec | Opening date | Lume budget
    web: Flos catalogue | Municipal licensing portal
  - name: School survey
    description: Condition report for the parish
    called: Santa Rita | school
    weight: 2
    with: Hugo Sena | Padre Vasco
    about: asbestos | crack monitoring | fire escape | rotten joists | point cloud
    letter: Condition report | Priority repairs
    drawing: Existing plans Santa Rita
    mail: Keys for Thursday | Engineer's opinion
  - name: Practice admin
    match: [invoice, VAT]
    called: office
    weight: 1.5
    with: Rui Matos | Lena Couto
    about: indemnity insurance | payroll | plotter lease | late payment | software licence
    web: InvoiceXpress | Business banking | Tax portal
    mail: Invoice 2026/18 | VAT for the quarter | Renewal notice
  - name: Vineyard guesthouse
    description: New client, feasibility
    called: Quinta | Hoekstra
    weight: 4
    days: [13, 20]
    with: Piet Hoekstra | Clara Pinho
    about: schist walls | septic tank | swimming pool | rural tourism rules | barn conversion | contours
    drawing: 2603 survey | Quinta options
    letter: Fee proposal | Feasibility study
    mail: Our place in the Douro | Land registry extract
