user: maren
timezone: Europe/Dublin
language: en
kinds:
  doc:
    app: WINWORD.EXE
    seconds: 70
    frames: ["{}.docx - Word", "{}.docx - Word", "{}_v{n}.docx - Word", "{} MK comments.docx - Word", "{} ({n}).docx - Protected View - Word"]
    forms: "{topic} notes | {topic} draft | notes {date} | Document{n} | draft{n} | comments for {first} | {topic} summary"
  mail:
    app: OUTLOOK.EXE
    seconds: 35
    brief: true
    frames: ["{} - Message (HTML)", "RE: {} - Message (HTML)", "RE: {} - Message (HTML)", "FW: {} - Message (HTML)"]
    forms: "{topic} | Question about {topic} | {topic} - update | Quick question | Meeting on {date}? | Following up | Latest version | {first} shared a file with you | Reminder: {topic} | Next steps | Sorry for the delay"
  teams:
    app: ms-teams.exe
    seconds: 45
    brief: true
    frames: ["{} | Microsoft Teams"]
    forms: "Meeting with {person} | Call with {person} | {topic} catch-up | {first} / Maren"
  web:
    app: chrome.exe
    seconds: 30
    frames: ["{} - Google Chrome"]
    forms: "{topic} - Google Search | {topic} {topic} - Google Search | {topic} example - Google Search | {person} - Google Search | {topic} pdf - Google Search | {id}.pdf"
  pdf:
    app: Acrobat.exe
    seconds: 60
    frames: ["{}.pdf - Adobe Acrobat Reader (64-bit)"]
    forms: "1-s2.0-S{id}-main | download ({n}) | {last} et al {year} | scan_{id} | {topic}"
  sheet:
    app: EXCEL.EXE
    seconds: 55
    frames: ["{}.xlsx - Excel", "Copy of {}.xlsx - Excel", "{}_{date}.xlsx - Excel"]
    forms: "Book{n} | export_{id} | {topic}"
  slides:
    app: POWERPNT.EXE
    seconds: 80
    frames: ["{}.pptx - PowerPoint", "{} 2026.pptx - PowerPoint"]
    forms: "Presentation{n} | {topic} | {topic} figures"
  folder:
    app: explorer.exe
    seconds: 9
    frames: ["{} - File Explorer"]
    forms: "{year} | old | drafts | admin | from {first} | final"
generic:
  - [12, OUTLOOK.EXE, 25, "Inbox - m.kessane@example.edu - Outlook"]
  - [2, OUTLOOK.EXE, 15, "Calendar - m.kessane@example.edu - Outlook"]
  - [2, OUTLOOK.EXE, 15, "Sent Items - m.kessane@example.edu - Outlook"]
  - [3, OUTLOOK.EXE, 40, "Untitled - Message (HTML)"]
  - [5, ms-teams.exe, 30, "Chat | {person} | Microsoft Teams"]
  - [1, ms-teams.exe, 10, "Activity | Microsoft Teams"]
  - [4, chrome.exe, 6, "New Tab - Google Chrome"]
  - [1, chrome.exe, 10, "Sign in to your account - Google Chrome"]
  - [1, chrome.exe, 60, "ChatGPT - Google Chrome"]
  - [3, explorer.exe, 9, "Downloads - File Explorer"]
  - [2, WINWORD.EXE, 8, "Save As"]
  - [1, OUTLOOK.EXE, 8, "Insert File"]
  - [2, explorer.exe, 4, "Task Switching"]
behaviors:
  - {name: Email, description: Clearing the inbox}
  - {name: News, match: [RTÉ, Guardian]}
no_project:
  with: Orla Finnerty | Colm Brady | Sanne Kessane | Priya Raman
  about: boiler service | swimming lessons | lentil soup | train times Galway | car insurance | knee pain running | parking permit | printer driver | half term camps | flood warning | hiking boots | password reset
  mail: Staff newsletter | Planned network outage | Cake in the kitchen | Your parcel is on its way | Invitation to publish in our special issue | Lost keys | Fire drill | Table of contents alert
  web: RTÉ News | The Guardian | Met Éireann forecast | Feed / LinkedIn | Online Banking | Wordle | Bluesky | Amazon.co.uk Basket | YouTube | Google Maps | Canteen menu
projects:
  - name: PEATFLUX
    description: EPA project on rewetted bogs, I lead WP2
    match: [peatflux, WP2]
    called: PEATFLUX | WP2 | EPA
    weight: 5
    with: Tomas Verhey | Aoife Lannigan | Priya Raman
    about: eddy covariance | methane flux | water table depth | gap filling | drain blocking | chamber measurements | emission factors | tower power supply | sphagnum cover
    doc: D2.3 interim report | PEATFLUX steering minutes | site description Cloonmore | WP2 workplan | technical progress report
    mail: PEATFLUX steering committee | Tower down again | Deliverable due end of month | Landowner access | Data for Tomas
    sheet: fluxes_2025_QC | dipwell readings | WP2 budget
    teams: PEATFLUX monthly | WP leads
    folder: PEATFLUX | Cloonmore | Deliverables
    text: Annual CH4 emissions rose after rewetting while net CO2 losses fell | The logger stopped on Sunday night, Aoife will drive out
  - name: Nitrate paper
    description: Revision for J. Hydrol.
    called: nitrate | JoH
    weight: 5
    days: [1, 16]
    with: Jonas Ekwall | Priya Raman | Dara Moynihan
    about: concentration discharge hysteresis | storm events | legacy nitrogen | mixed effects model | tile drainage | travel time distribution | nitrate export
    doc: Response to reviewers | manuscript_R1_tracked | Supplementary material | cover letter | Highlights
    mail: Decision on HYDROL-D-25-04117 | New figure 4 | Reviewer 2 point 7 | Co-author approval
    web: Editorial Manager® | Journal of Hydrology - Guide for authors | Hysteresis indices revisited - ScienceDirect
    pdf: Fig4_loops | reviewer attachment | HYDROL-S-25-05230
    text: We thank the reviewer and have clarified how events were separated | Anticlockwise loops dominated in 61 of 88 storms
  - name: ERC application
    description: Consolidator, due in April
    match: [ERC, consolidator]
    called: ERC | DRYNET | CoG
    weight: 4
    days: [5, 20]
    with: Helen Strand | Jonas Ekwall | Colm Brady
    about: intermittent streams | drying headwaters | high risk high gain | track record | Gantt chart | personnel costs | stream network contraction
    doc: B1 extended synopsis | B2 methodology | DRYNET abstract | CV and track record | Host commitment letter | ERC ideas
    mail: ERC internal deadline | Feedback on your synopsis | Costing | Mock panel
    web: EU Funding & Tenders Portal | Consolidator Grant - ERC | Non-perennial rivers - Nature Reviews
    sheet: DRYNET costing
    text: Over half of the global river network stops flowing each year | Objective 2 maps wet and dry reaches at daily resolution
  - name: GY2041 Hydrology
    description: Second year lectures and practicals
    match: [GY2041]
    called: GY2041 | Hydrology
    weight: 5
    with: Dara Moynihan | Lucy Tan | Eoin Garvey | Niamh Roche
    about: unit hydrograph | evapotranspiration | Darcy's law | flood frequency | infiltration | rating curve | water balance | baseflow | extension request
    slides: L11 Runoff generation | L12 Groundwater | GY2041 L13 | L14 Floods | Week 9 recap | L16 Droughts
    web: "GY2041: Hydrology - Moodle | Grading - Moodle | Turnitin Feedback Studio | Panopto"
    mail: GY2041 practical groups | Missed lab | Room change Thursday | Lecture recording
    doc: Practical 4 handout | Summer exam paper | model answers
    text: Learning outcomes - explain saturation excess overland flow | Dear Dr Kessane, I was ill for the practical
  - name: MSc GIS module
    description: GY6012, shared with Eoin
    called: GY6012 | GIS
    weight: 3
    with: Eoin Garvey | Lucy Tan | Kwame Osei
    about: watershed delineation | QGIS raster calculator | LiDAR DEM | map projections | kriging | zonal statistics | extension request
    slides: Terrain analysis | Session 7 interpolation | Remote sensing intro
    web: "GY6012: Spatial Analysis - Moodle | Grading - Moodle | QGIS Training Manual | Turnitin Feedback Studio"
    doc: Assignment 2 brief | Lab 6 instructions | feedback sheet
    mail: Lab PCs missing plugin | GY6012 marks | Swap weeks?
  - name: Aoife PhD
    description: Supervision, final year
    match: [Aoife]
    called: Aoife | AL thesis
    weight: 3
    with: Aoife Lannigan | Tomas Verhey
    about: dissolved organic carbon | thesis structure | fluorescence indices | water table depth | external examiner | bog drains
    doc: Chapter 4 DOC export | Ch5 discussion | thesis outline AL | Intention to submit
    mail: Chapter 4 for you | Thesis timeline | Examiner suggestions
    teams: Supervision - Aoife
    text: DOC concentrations peaked in late summer in all three drains
  - name: Kwame PhD
    description: First year, urban drainage
    called: Kwame | KO
    weight: 2
    with: Kwame Osei | Dara Moynihan
    about: SWMM calibration | green roofs | sewer overflows | rain gardens | research questions | SuDS
    doc: Lit review KO | Research plan year 1 | Progress review form
    mail: Reading for this week | Model won't converge | Stipend
    teams: Weekly with Kwame
  - name: Undergrad dissertations
    description: Six students this year
    match: [dissertation, FYP]
    called: FYP | dissertation
    weight: 2.5
    with: Niamh Roche | Sean Tully | Ella Marsh | Ravi Nair
    about: beach erosion | survey sample size | river temperature | word count | t-test | flood perception
    doc: Roche_FYP_draft | 21403377 methods | my results chapter | Dissertation marking rubric | Tully full draft
    mail: Dissertation meeting | Is this ok? | My graphs
  - name: Programme director
    description: MSc Water admissions and running the course
    called: MSc | MSc Water
    weight: 3
    with: Orla Finnerty | Eoin Garvey | Colm Brady
    about: IELTS requirement | conditional offer | scholarship | timetable 2026/27 | placement hosts | fee status | open evening
    web: Applicant review - CRM | MSc Water Science - Postgraduate courses | Curriculum Manager
    sheet: Applicants 2026 | placements
    mail: Applications awaiting decision | Enquiry about the MSc | Class rep feedback | Deferral
    pdf: transcript | personal statement | reference letter
    doc: Annual programme review | Handbook 26-27
  - name: Reviewing
    description: Papers for journals
    match: [review, ScholarOne]
    called: review | WRR
    weight: 2
    with: Ingrid Solheim | Wei Lam
    about: LSTM streamflow | isotope mixing model | snowmelt recharge | Kling-Gupta efficiency | karst springs
    pdf: 2026WR041882_Proof_hi | hess-2026-71-manuscript | supplement
    doc: review WRR | comments to authors
    web: ScholarOne Manuscripts | Copernicus Office
    mail: Invitation to review | Your report is overdue
  - name: Associate editor
    description: Handling papers at Ecohydrology Letters
    called: ECL
    weight: 1.5
    with: Ingrid Solheim | Marco Belli
    about: sap flow | riparian shading | reviewer suggestions | root water uptake | appeal
    web: ScholarOne Manuscripts | Reviewer Locator | Scopus - Author details
    mail: ECL-26-0093 assigned to you | All reviews complete | Editorial board call
    pdf: ECL-26-0093 | ECL-25-0410.R1
  - name: EGU
    description: Talk and session in Vienna
    match: [EGU, EGU26]
    called: EGU | EGU26
    weight: 1.5
    with: Marco Belli | Jonas Ekwall
    about: session schedule | Vienna hotel | poster size | oral block | flights Dublin Vienna | storm events
    web: EGU26 - Programme | Copernicus Office | Booking.com | Aer Lingus
    mail: HS2.3 convener tasks | Letter of schedule | Solicited speaker
    slides: Vienna talk
  - name: Ethics committee
    match: [ethics]
    called: REC | Ethics
    weight: 1.3
    with: Helen Strand | Fiona Adair
    about: consent form | participant information | data retention | vulnerable groups | focus groups
    pdf: REC-2026-031 | REC-2026-044 application | Agenda pack
    mail: Applications for March meeting | Ethics resubmission | Chair's action
    doc: Reviewer checklist
  - name: Athena Swan
    description: Silver application, data section
    called: Athena Swan | AS
    weight: 1.8
    with: Fiona Adair | Orla Finnerty | Lucy Tan
    about: promotion by gender | culture survey | action plan | parental leave | workload model
    doc: Section 2 staff data | SMART actions | Athena Swan Silver draft
    sheet: HR headcount 2021-25 | survey responses
    teams: SAT meeting | EDI working group
    mail: SAT actions | Numbers don't add up
  - name: Postdoc hiring
    called: postdoc | PDRA
    weight: 3
    days: [1, 9]
    with: Tomas Verhey | Colm Brady | Yara Haddad
    about: shortlisting | interview questions | salary scale | work permit | references
    pdf: CV_Haddad | Candidate pack 018842 | cover letter
    web: CoreHR Recruitment
    mail: Competition 018842 | Interview schedule | Offer
    sheet: scoring matrix
  - name: Lab management
    description: Orders, safety, instruments
    called: lab
    weight: 1.6
    with: Pat Devlin | Aoife Lannigan
    about: ion chromatograph | syringe filters | service contract | chemical inventory | fume hood | purchase order
    web: Agresso | Fisher Scientific | Sigma-Aldrich
    mail: Quote 77120 | Freezer alarm | PO approval needed
    doc: Risk assessment acids | SOP TOC analyser
  - name: Burren field trip
    match: [Burren, field trip]
    called: Burren | fieldtrip
    weight: 2.2
    days: [3, 18]
    with: Eoin Garvey | Pat Devlin | Orla Finnerty
    about: coach hire | turloughs | dietary requirements | hostel | dye tracing | karst springs | tide times
    doc: Field handbook | Risk assessment fieldwork | Itinerary
    sheet: rooms and groups
    mail: Burren deposit | Bus quote | What to bring
    web: Google Maps | Geological Survey map viewer
  - name: Book chapter
    description: Wetland restoration, for Ingrid's handbook
    called: chapter | Handbook
    weight: 1.5
    with: Ingrid Solheim | Priya Raman
    about: fen restoration | paludiculture | figure permissions | ecosystem services | drain blocking
    doc: Ch17_Kessane_Raman | Contributor guidelines | Box 17.1
    mail: Handbook - gentle reminder | Contributor agreement
    pdf: Global wetland outlook
  - name: Council flood study
    description: Consultancy for the county council
    match: [council]
    called: Glenavar | council
    weight: 2.2
    with: Brian Costello | Dara Moynihan
    about: natural flood management | leaky dams | culvert capacity | flood frequency | return period | invoice
    doc: Glenavar options report | Executive summary | Scope of services
    sheet: AMAX series | peak reductions
    mail: Glenavar site visit | Comments from the engineers | Council presentation
    web: Flood Maps | Hydro-Data station 26021
  - name: Citizen science
    description: StreamWatch with schools and anglers
    match: [StreamWatch]
    called: StreamWatch
    weight: 1.2
    with: Lucy Tan | Brian Costello
    about: phosphate test kits | volunteers | kick sampling | school visit | newsletter
    mail: StreamWatch spring blitz | Kits for 5th class | Angling club
    web: Survey123 | Canva | Mailchimp
    slides: What lives in your river
  - name: School meetings
    description: Board, staff meetings and so on
    called: School
    weight: 1.3
    with: Colm Brady | Orla Finnerty | Fiona Adair
    about: strategic plan | workload model | office space | budget | quality review
    teams: School Board | All staff | Research committee
    doc: Minutes February | Agenda
    mail: Papers for Wednesday | Items for AOB
  - name: Expenses
    match: [expenses, claim]
    called: expenses | travel
    weight: 0.7
    with: Orla Finnerty
    about: mileage rate | receipts | subsistence | cost centre
    web: Agresso | Core Portal
    mail: Claim returned | Credit card statement
    pdf: receipt | hotel invoice
  - name: External viva
    description: Examining a thesis in Stirling
    called: viva | Stirling
    weight: 3
    days: [12, 19]
    with: Alasdair Muir | Wei Lam
    about: beaver dams | sediment storage | corrections | flights Edinburgh | pond attenuation
    pdf: Lam_thesis_submitted | Guidance for examiners
    doc: Preliminary report | questions by chapter | Joint report
    mail: Viva arrangements | Right to work check
  - name: Doctoral network bid
    description: MSCA, Marco coordinates
    match: [MSCA]
    called: AQUATRAIN | MSCA
    weight: 2.5
    days: [14, 20]
    with: Marco Belli | Helen Strand | Jonas Ekwall
    about: secondments | training schools | industry partners | microplastics | letter of commitment
    doc: AQUATRAIN concept note | DC7 project description | Partner profile
    teams: Consortium kick-off
    mail: Joining an MSCA bid? | PIC number | AQUATRAIN writing tasks
  - name: Drought briefing
    description: Evidence for the Oireachtas committee
    called: drought | Oireachtas
    weight: 2.5
    days: [16, 20]
    with: Helen Strand | Brian Costello
    about: low flows | abstraction licensing | 2018 drought | water supply | climate projections
    doc: Opening statement | key messages | likely questions
    mail: Invitation to appear | Press office | Witness protocol
    web: Joint Committee debates | Water resources plan
