# The sample store of `dossier demo`. Every person, company and figure is invented.
# <-3d> is the date three days ago. A `stale` step is based on the topic's first revision, so it ends in a conflict.
me: Sam Sample
people:
  - name: Maya Lindqvist
    days_ago: 30
    aliases: [ML]
    about: "- Likes the numbers a day before a meeting."
  - name: Jonas Achterberg
    days_ago: 26
    about: "- Keeps mornings for deep work; ask after lunch."
  - name: Zoë Nakamura
    days_ago: 18
    timezone: Asia/Tokyo
    about: "- Works from Tokyo, so hand things over in writing."
  - name: Ravi Menon
    days_ago: 10
    aliases: [Legal]
    about: "- In Legal, and leads no topic here. Needs a week for a contract."
asks:
  - text: Send the tier model
    from: Maya Lindqvist
    topic: usage-based-pricing
    due: <-3d>
    days_ago: 14
    later:
      - {days_ago: 7, state: promised, promised: <-4d>}
      - {days_ago: 4, state: done}
  - text: Introduce the pilot customer's IT lead
    to: Maya Lindqvist
    topic: single-sign-on-for-enterprise
    days_ago: 14
    later:
      - {days_ago: 7, state: done}
  - text: Approve the 25% cap with finance
    to: Maya Lindqvist
    topic: usage-based-pricing
    due: <+1d>
    days_ago: 4
    later:
      - {days_ago: 4, state: promised, promised: <+1d>}
  - text: Write the waiver request for security
    from: Maya Lindqvist
    topic: single-sign-on-for-enterprise
    due: <+2d>
    days_ago: 5
  - {text: Name a deputy for the holidays, from: Maya Lindqvist, unraised: yes, days_ago: 2}
  - text: Draft the letter to the 9 largest accounts
    from: Maya Lindqvist
    topic: usage-based-pricing
    due: <+4d>
    days_ago: 4
    later:
      - {days_ago: 2, state: promised, promised: <+3d>}
  - text: Share the cutover runbook
    from: Jonas Achterberg
    topic: queue-migration-to-kafka
    due: <+5d>
    days_ago: 10
    later:
      - {days_ago: 3, state: promised, promised: <-1d>}
  - text: Price a managed Kafka
    from: Jonas Achterberg
    topic: queue-migration-to-kafka
    days_ago: 10
    later:
      - {days_ago: 3, state: dropped}
  - text: Find budget for a fourth broker
    to: Jonas Achterberg
    days_ago: 10
    later:
      - {days_ago: 3, state: dropped}
  - {text: Give feedback on the design review, to: Jonas Achterberg, unraised: yes, days_ago: 1}
  - {text: Decide on relocation, to: Zoë Nakamura, topic: staff-engineer-hiring, due: <-1d>, days_ago: 6}
  - {text: Check the price-change clause in annual contracts, from: Ravi Menon, due: <+6d>, days_ago: 1}
# With no topic and no person, a note goes to the inbox.
notes:
  - {topic: usage-based-pricing, days_ago: 14, text: Sales wants a calculator before any announcement.}
  - {topic: single-sign-on-for-enterprise, days_ago: 7, text: The pilot customer can start in any week.}
  - {topic: queue-migration-to-kafka, days_ago: 3, text: We run the brokers ourselves for the first year.}
  - {person: Maya Lindqvist, days_ago: 3, text: Which conference she wants to speak at}
  - {person: Ravi Menon, days_ago: 1, text: How much notice a price change needs}
  - {person: Maya Lindqvist, days_ago: 2, private: yes, text: "Sample: her pay review is due in spring."}
  - {days_ago: 1, text: "Sample: a customer asked whether failed webhook retries can be replayed"}
  - {days_ago: 0, text: "Sample: book a room for the offsite"}
private_topics:
  - {topic: team-reorganisation, days_ago: 8}
meetings:
  - {lead: Maya Lindqvist, days_ago: 14}
  - {lead: Jonas Achterberg, days_ago: 10}
  - {lead: Maya Lindqvist, days_ago: 7}
  - {lead: Jonas Achterberg, days_ago: 3}
topics:
  - name: Usage-based pricing
    days_ago: 34
    fields:
      lead: Maya Lindqvist
      importance: high
      urgency: low
      due_date: <+18d>
      next_action: Model the three tiers against last year's invoices
      open_questions: ["Do annual contracts keep their price until renewal?"]
    sources:
      review:
        title: Pricing review notes
        type: decision_evidence
        origin: meeting notes
        text: |
          Pricing review
          Present: Maya, Jonas, finance

          Seats no longer track value: the top 10% of accounts make 71% of API calls.
          Agreed: meter API calls and keep a platform fee of $400 a month.
          Per-report pricing was dropped because customers cannot predict it.
    body: |
      # Usage-based pricing

      ## Situation
      Seat pricing undercharges heavy users: the top 10% of accounts make **71%** of API calls. [src:@review#L4]

      ## Decisions
      - [<-34d>] Meter API calls, with a $400 platform fee: it tracks value and keeps a floor. (By: Maya Lindqvist) [src:@review#L5]

      ## Findings
      - [Rejected] Per-report pricing; customers cannot predict it. [src:@review#L6]

      ## Active Monitors
      - [SLACK: #pricing](https://chat.example.com/pricing): Sales reactions land here. (Last polled: <-9d>)

      ## Current State
      The tiers are drafted but not yet tested against invoices.

      ## Next Steps
      - Model the three tiers against last year's invoices.
    later:
      - days_ago: 4
        sources:
          model:
            title: Tier model results
            type: query
            origin: warehouse query
            text: |
              tier      accounts  change in bill
              starter   612       -4%
              growth    188       +6%
              scale     41        +38%
              accounts whose bill would more than double: 9
        append:
          Findings: "- Scale accounts would pay 38% more, and 9 bills would more than double. [src:@model#L4-L5]"
          Decisions: "- [<-4d>] Cap any rise at 25% for the first year: it keeps the 9 largest accounts. (By: Maya Lindqvist) [src:@model#L5]"
        replace:
          Current State: |
            The model is done. The cap, as billing will apply it:

            ```python
            bill = min(metered + PLATFORM_FEE, last_year * 1.25)
            ```
          Next Steps: "- Brief the account managers of the 9 largest accounts."
        fields:
          next_action: Brief account managers on the 9 largest accounts
      - days_ago: 2
        by: app
        fields: {urgency: high, due_date: <+4d>}

  - name: Queue migration to Kafka
    days_ago: 27
    fields:
      lead: Jonas Achterberg
      importance: high
      urgency: low
      due_date: <+24d>
      next_action: Run both queues side by side for a week
      open_questions: ["Who is on call during the cutover?"]
    sources:
      load:
        title: Load test output
        type: file_snapshot
        origin: load-test.log
        text: |
          old broker saturates at 9,400 messages/s
          projected peak next autumn: 14,000 messages/s
          kafka, 3 brokers: 61,000 messages/s, p99 38 ms
          ordering holds per order id
    body: |
      # Queue migration to Kafka

      ## Situation
      The broker saturates at 9,400 messages/s; next autumn's peak is 14,000. [src:@load#L1-L2]

      ## Decisions
      - [<-27d>] Partition by order id: consumers rely on ordering. (By: Jonas Achterberg) [src:@load#L4]

      ## Findings
      - Three brokers carry 61,000 messages/s at a p99 of 38 ms. [src:@load#L3]

      ## Current State
      Both queues run side by side in staging.

      ## Next Steps
      - Run both queues side by side for a week.
    later:
      - days_ago: 1
        by: app
        replace:
          Current State: Both queues have run side by side in production for six days with no lost messages.
        fields:
          next_action: Book the cutover window
      - days_ago: 0
        stale: yes
        replace:
          Current State: Both queues have run side by side in production for seven days with 14 duplicate messages.
        append:
          Next Steps: "- Make the refund consumer idempotent."
        fields:
          next_action: Fix duplicate deliveries before the cutover

  - name: Single sign-on for enterprise
    days_ago: 41
    fields:
      lead: Maya Lindqvist
      importance: high
      urgency: high
      due_date: <-2d>
      next_action: Finish SAML metadata exchange with the pilot customer
    sources:
      deal:
        title: Deal desk summary
        type: source_snapshot
        origin: CRM export
        text: |
          Three open deals need SAML, worth $310,000 a year together.
          None of them asks for SCIM before summer.
    body: |
      # Single sign-on for enterprise

      ## Situation
      Three deals worth $310,000 a year wait on SAML. [src:@deal#L1]

      ## Decisions
      - [<-40d>] Ship SAML before SCIM: nobody needs provisioning until summer. (By: Maya Lindqvist) [src:@deal#L2]

      ## Active Monitors
      - [TICKET: SEC-88](https://tracker.example.com/SEC-88): Security review. (Last polled: <-1d>)

      ## Current State
      Login works against the test identity provider.
    later:
      - days_ago: 5
        sources:
          security:
            title: Security review
            type: file_snapshot
            origin: security-review.pdf
            text: |
              Security review of single sign-on (a sample)
              Assertions are signed, and their audience is checked.
              Logout requests must be signed before the pilot begins.
        append:
          Findings: "- The security review wants signed logout requests, which our library cannot send. [src:@security#L4]"
        fields:
          status: blocked
          next_action: Get a waiver from security, or swap the library
          open_questions: ["Will security accept unsigned logout for the pilot?"]

  - name: Onboarding email rewrite
    days_ago: 45
    fields: {lead: Maya Lindqvist, next_action: Draft the day-three email}
    body: |
      # Onboarding email rewrite

      ## Situation
      The five onboarding emails still describe last year's product.

      ## Current State
      The first two are rewritten.

  - name: Invoice PDF redesign
    days_ago: 30
    fields: {lead: Maya Lindqvist, urgency: high, next_action: Ship the new template}
    body: |
      # Invoice PDF redesign

      ## Situation
      Customers in Germany need the VAT id on every page. The line items follow [[Usage-based pricing]].
    later:
      - days_ago: 3
        append:
          Current State: The new template is live for all customers.
        fields: {status: resolved, next_action: ""}

  - name: Staff engineer hiring
    days_ago: 19
    fields:
      lead: Zoë Nakamura
      status: waiting
      importance: high
      due_date: <+11d>
      next_action: Hear back from the second finalist
      open_questions: ["Can we offer relocation?", "Who mentors them in the first month?"]
    sources:
      debrief:
        title: Interview debrief
        type: decision_evidence
        origin: hiring panel
        text: |
          Two finalists out of 34 applicants.
          The panel replaced the take-home with a pairing session: 5 of 12 candidates had withdrawn over it.
    body: |
      # Staff engineer hiring

      ## Situation
      One opening on the platform team; two finalists from 34 applicants. [src:@debrief#L1]

      ## Decisions
      - [<-18d>] Pair instead of a take-home: 5 of 12 withdrew over it. (By: Zoë Nakamura) [src:@debrief#L2]

      ## Current State
      One offer is out.

  - name: Backup restore drill
    days_ago: 12
    fields: {lead: Zoë Nakamura, urgency: high, due_date: <+6d>, next_action: Restore last night's snapshot to staging}
    body: |
      # Backup restore drill

      ## Situation
      Nobody has restored the orders database from a backup this year, and the auditors will ask.

      ## Current State
      A staging cluster is reserved.

      ## Delegation
      - Agreed: <-12d>
      - Objective: Prove that the orders database can be restored from last night's backup.
      - Success Criteria: Staging serves restored orders within four hours of starting.
      - Validation: Row counts of the five largest tables match production at the snapshot's time.
      - Constraints: Read-only access to production; no customer data leaves staging.
      - Decision Rights: Any tooling and up to $500 of cloud spend. Changing the backup schedule needs Jonas.
      - Escalation: If a snapshot is unreadable, page the database on-call and go on with the night before.
    later:
      - days_ago: 2
        by: app
        fields: {due_date: <+9d>}

  - name: Webhook retries
    days_ago: 9
    fields: {lead: Jonas Achterberg, importance: high, due_date: <+15d>, next_action: Add the dead-letter list}
    body: |
      # Webhook retries

      ## Situation
      A failed webhook is dropped after one attempt, so customers miss payment events.

      ## Current State
      Retries with backoff are merged.

  - name: Public status page
    days_ago: 6
    fields: {next_action: Find someone to own it, open_questions: ["Host it ourselves or buy one?"]}
    body: |
      # Public status page

      ## Situation
      During an incident, support answers the same question about forty times an hour.

  - name: Team reorganisation
    days_ago: 8
    fields: {lead: Jonas Achterberg, importance: low, urgency: low, next_action: Sketch two options}
    body: |
      # Team reorganisation

      ## Situation
      A sample of a private topic: the platform team may split in two, and nobody has been told.

  - name: Office network upgrade
    days_ago: 80
    fields: {lead: Jonas Achterberg, status: archived}
    body: |
      # Office network upgrade

      ## Current State
      Dropped: the lease ends in spring.

plan:
  topic: webhook-retries
  FEATURE.md: |
    # Feature: webhook-retries

    ## Intent
    A customer whose endpoint was down for a day still gets every payment event.
  STATE.md: |
    # Current Step
    See the marker below.

    # Execution Plan
    - [x] Record every delivery attempt
    - [x] Retry with exponential backoff
    - [x] Sign retries with the original timestamp
    - [>] Add the dead-letter list
    - [ ] Let customers replay from the dashboard
    - [ ] Alert when an endpoint fails for an hour
    - [ ] Document the retry schedule

    # Risks
    - A recovered endpoint could be flooded by its backlog.

    # Evidence
    - Step: Record every delivery attempt
      - Result: 12 new tests pass
    - Step: Retry with exponential backoff
      - Result: 8 attempts over 24 hours in the simulation
    - Step: Sign retries with the original timestamp
      - Result: the sample receiver verifies all 8

chain:
  topic: public-status-page
  goal: A static status page that lists our services and how to reach support
  fact: Support answers within one hour on weekdays
  context: Plain and calm. Never blame a provider.
  findings: |
    FACT: We run four public services: API, dashboard, webhooks, billing | source: services.yaml | confidence: high
    FACT: Uptime over the last 90 days was 99.94% | source: uptime report | confidence: high
    FACT: Contracts promise 99.99% uptime | source: an old sales deck | confidence: low
    GAP: Who posts updates at night?
# Shared by a teammate, through a repository beside the store.
team:
  name: platform
  teammate: Jonas Achterberg
  topic:
    name: On-call rota
    fields: {lead: Jonas Achterberg, importance: high, due_date: <+9d>, next_action: Agree the holiday cover}
    body: |
      # On-call rota

      ## Situation
      Four people carry the pager, so each has it one week in four.

      ## Current State
      Two more engineers shadow this month, and join the rota after it.
  ask: {text: Approve time off in lieu for night calls, from: Sam Sample, due: <+3d>}
