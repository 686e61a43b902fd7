"""What the meaning scenes say. No model may be trained on it."""

SENTENCES = """\
The ferry will not sail if the wind is above force 7.
Rinse the filter twice a week and let it dry in the shade.
Your parcel is held at the depot until 14 March.
If the light is red, wait behind the yellow line.
We owe you 36 pounds, and will pay it by Friday.
Never leave a candle burning near a curtain.
The lift is out of order, so please use the back stairs.
Bring this card and a photo of yourself to the desk.
Boil the beans for 10 minutes before you add salt.
You need not reply unless your address has changed.
The pool shuts at 8 on weekdays and at 5 on Sundays.
Put one drop in each eye, but no more than 3 times a day.
A guard will ask to see your ticket as you leave.
Turn the water off at the main before you lift the lid.
Dogs may come in if they are kept on a short lead.
Our next visit is due in about 6 weeks.
Glass goes in the green bin and tins in the grey one.
It is not safe to swim here at low tide.
Call us at once if the rash spreads or you feel faint.
The rent rises by 25 pounds from the first of June.
Hold the button down until you hear two short tones.
Once it is open, keep it cold and use it within 4 days.
No bus will stop here while the road is being dug up.
Sign both copies and send only one of them back.""".splitlines()

ROW_LABELS = (
    "Flour|Butter|Olive oil|Brown rice|Monday|Saturday|Late fee|Deposit|Calcium|Iron|North gate"
    "|Top floor|Postage|Refund|Day ticket|Spare key"
).split("|")
# In all that follows, # is a digit from 1 to 9, and ~ is a fraction.
VALUES = (
    ("## g", "#.# kg", "### ml", "0 g"),
    ("#", "0"),
    ("#.##", "-##.##", "##.#0"),
    ("1#:30", "0#:15"),
    ("free", "shut", "paid", "due"),
)
SYMBOLS = (
    "Change - #.##|Owed -£##|Freezer -1# °C|Ages <1# only|Speed > #0|# + # = ##|Sugars 0g"
    "|Stock 0|Don't push|Chef's table|help_desk|www.ferry.org|post@town.net|Floor ## m²"
    "|Dose 0,# ml|Tea £#·#0|Fare ₹##|Simit ₺##"
).split("|")
FRACTIONS = "Add ~ cup of milk|~ mile ahead|Use #~ spoons|Pipe ~ inch|#/8 inch bolt".split("|")
AMOUNTS = "### mg at night|### ml of water|### miles to go|### euros due".split("|")
# The middle part reverses the meaning.
NEGATIONS = (
    ("Water is ", "not", " fit to drink"),
    ("There is ", "no", " way through"),
    ("You must ", "never", " mix them"),
    ("Seats are ", "not", " reserved"),
)
CHANGES = (
    ("Alarm armed", "Alarm disarmed"),
    ("Give 20 ml", "Give 20 mg"),
    ("Parking", "No Parking"),
    ("Stand 17", "Fresh rolls £1.20"),
    ("Lift going up", "Lift going down"),
    ("Wait 3 minutes", "Wait 8 minutes"),
    ("Bridge safe", "Bridge unsafe"),
    ("Counter 41", "Counter 47"),
)
