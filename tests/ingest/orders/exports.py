"""One made-up shop's orders, as each vendor exports them: its whole header, and its own ways.

One customer buys for 10 on 13 January and for 55 on the 23rd, of which 15 is refunded. A second,
who has no account, buys for 30 on the 25th. The other rows are no purchases.
"""

import pandas as pd

A, B, SHOP = "a@example.com", "b@example.com", "shop@example.com"


def export(header, columns, *rows):
    """Rows give the listed `columns`, and leave the rest of the header empty."""
    header, columns = ([n.strip() for n in names.split(",")] for names in (header, columns))
    assert set(columns) <= set(header)
    given = [dict(zip(columns, row.split("|"), strict=False)) for row in rows]
    return pd.DataFrame([[row.get(name, "") for name in header] for row in given], columns=header)


_ADDRESS = "Name, Street, Address1, Address2, Company, City, Zip, Province, Country, Phone"
_SHOPIFY_ADDRESSES = ", ".join(
    f"{whose} {part}" for whose in ("Billing", "Shipping") for part in _ADDRESS.split(", ")
)
_SHOPIFY_TAXES = ", ".join(f"Tax {n} Name, Tax {n} Value" for n in range(1, 6))
SHOPIFY = export(
    f"""Name, Email, Financial Status, Paid at, Fulfillment Status, Fulfilled at, Accepts Marketing,
    Currency, Subtotal, Shipping, Taxes, Total, Discount Code, Discount Amount, Shipping Method,
    Created at, Lineitem quantity, Lineitem name, Lineitem price, Lineitem compare at price,
    Lineitem sku, Lineitem requires shipping, Lineitem taxable, Lineitem fulfillment status,
    {_SHOPIFY_ADDRESSES}, Notes, Note Attributes, Cancelled at, Payment Method, Payment Reference,
    Refunded Amount, Vendor, Outstanding Balance, Employee, Location, Device ID, Id, Tags,
    Risk Level, Source, Lineitem discount, {_SHOPIFY_TAXES}, Phone, Receipt Number, Duties,
    Billing Province Name, Shipping Province Name, Payment ID, Payment Terms Name,
    Next Payment Due At, Payment References""",
    """Name, Email, Created at, Lineitem quantity, Lineitem price, Lineitem fulfillment status,
    Financial Status, Paid at, Currency, Subtotal, Total, Refunded Amount, Id, Source, Cancelled at,
    Phone, Receipt Number""",
    f"#1|{A}|2025-01-13 22:00:00 -0500|1|8|pending|paid|2025-01-14 09:00:00|USD|8|10|0|51|web",
    f"#2|{A}|2025-01-23 10:00:00 -0500|2|20|fulfilled|partially_refunded||USD|50|55|15|52|app",
    f"#2|{A}|2025-01-23 10:00:00 -0500|1|10|fulfilled",
    f"#3|{A}|2025-01-24 10:00:00 -0500|1|4|pending|refunded||USD|9|9|9|53|web|2025-01-25 09:00:00",
    f"#3|{A}|2025-01-24 10:00:00 -0500|1|5|pending",
    f"#4|{B}|2025-01-24 10:00:00 -0500|1|4|pending|voided||USD|9|9|0|54|web",
    f"#4|{B}|2025-01-24 10:00:00 -0500|1|5|pending",
    "#5||2025-01-25 10:00:00 -0500|1|20|fulfilled|paid||USD|30|30|0|55|pos||+15550100123|#1-1001",
    "#5||2025-01-25 10:00:00 -0500|1|10|fulfilled",
)

WOOCOMMERCE_ANALYTICS = export(
    """Date, Order #, N. Revenue (formatted), Status, Customer, Customer type, Product(s),
    Items sold, Coupon(s), Net Sales, Attribution""",
    "Date, Order #, N. Revenue (formatted), Status, Customer, Customer type, Items sold, Net Sales",
    "2025-01-13 10:00:00|1|$10.00|completed|Test Buyer|new|1|10",
    "2025-01-23 10:00:00|2|$55.00|processing|Test Buyer|returning|3|55",
    "2025-01-24 10:00:00|2|-$15.00|processing|Test Buyer|returning|-1|'-15",
    "2025-01-24 10:00:00|3|$99.00|on-hold|Test Buyer|returning|1|99",
    "2025-01-24 11:00:00|4|$99.00|pending|Other Buyer|new|1|99",
    "2025-01-25 10:00:00|5|$30.00|completed|Other Buyer|new|1|30",
)

# WooCommerce itself exports only the report above. These two are its plug-ins' layouts.
WOOCOMMERCE_ORDERS = export(
    """order_id, order_number, order_date, paid_date, status, shipping_total, shipping_tax_total,
    fee_total, fee_tax_total, tax_total, cart_discount, order_discount, discount_total, order_total,
    order_subtotal, order_currency, payment_method, payment_method_title, transaction_id,
    customer_ip_address, customer_user_agent, shipping_method, customer_id, customer_user,
    customer_email, billing_first_name, billing_last_name, billing_company, billing_email,
    billing_phone, billing_address_1, billing_address_2, billing_postcode, billing_city,
    billing_state, billing_country, refunded_total""",
    """order_id, order_number, order_date, status, order_subtotal, order_total, order_currency,
    customer_id, customer_user, customer_email, billing_email, refunded_total""",
    f"1|1|2025-01-13 10:00:00|completed|8|10|EUR|0|0||{A}|0",
    f"2|2|2025-01-23 10:00:00|processing|50|55|EUR|4|4|{A}|{A}|15",
    f"3|3|2025-01-24 10:00:00|failed|9|9|EUR|4|4|{A}|{A}|0",
    f"4|4|2025-01-25 10:00:00|completed|25|30|EUR|0|0||{B}|0",
)
WOOCOMMERCE_ITEMS = export(
    """Order Number, Order Status, Order Date, Customer Note, First Name (Billing),
    Last Name (Billing), Company (Billing), City (Billing), Email (Billing), Phone (Billing),
    Payment Method Title, Cart Discount Amount, Order Subtotal Amount, Shipping Method Title,
    Order Shipping Amount, Order Refund Amount, Order Total Amount, Order Total Tax Amount, SKU,
    Item #, Item Name, Quantity, Item Cost, Coupon Code, Discount Amount, Discount Amount Tax""",
    """Order Number, Order Status, Order Date, Email (Billing), Order Subtotal Amount,
    Order Refund Amount, Order Total Amount, Item #, Quantity, Item Cost""",
    f"1|Completed|2025-01-13 10:00|{A}|8|0|10|1|1|8",
    f"2|Processing|2025-01-23 10:00|{A}|50|15|55|1|2|20",
    f"2|Processing|2025-01-23 10:00|{A}|50|15|55|2|1|10",
    f"3|Pending payment|2025-01-24 10:00|{A}|9|0|9|1|1|9",
    f"4|Completed|2025-01-25 10:00|{B}|25|0|30|1|1|25",
)

STRIPE = export(
    """id, Created date (UTC), Amount, Amount Refunded, Currency, Captured, Converted Amount,
    Converted Amount Refunded, Converted Currency, Decline Reason, Description, Fee,
    Refunded date (UTC), Statement Descriptor, Status, Seller Message, Taxes On Fee, Card ID,
    Customer ID, Customer Description, Customer Email, Invoice ID, Transfer""",
    """id, Created date (UTC), Amount, Amount Refunded, Currency, Captured, Converted Amount,
    Converted Amount Refunded, Converted Currency, Status, Card ID, Customer ID, Customer Email,
    Invoice ID, Refunded date (UTC)""",
    f"ch_1|2025-01-13 10:00:00|10.00|0.00|usd|true|10.00|0.00|usd|Paid|pm_1|cus_1|{A}",
    f"ch_2|2025-01-23 09:00:00|50.00|0.00|eur|false||||Failed|pm_1|cus_1|{A}|in_1",
    f"ch_3|2025-01-23 10:00:00|50.00|13.00|eur|true|55.00|15.00|usd|Paid|pm_2|cus_1|{A}|in_1|"
    "2025-01-24 10:00:00",
    f"ch_4|2025-01-24 10:00:00|9.00|0.00|usd|false|9.00|0.00|usd|Uncaptured|pm_2|cus_1|{A}",
    f"ch_5|2025-01-25 10:00:00|30.00|0.00|usd|true|30.00|0.00|usd|Paid|pm_3||{B}",
)

PAYPAL = export(
    """Date, Time, TimeZone, Name, Type, Status, Currency, Gross, Fee, Net, From Email Address,
    To Email Address, Transaction ID, Shipping Address, Address Status, Item Title, Item ID,
    Shipping and Handling Amount, Insurance Amount, Sales Tax, Option 1 Name, Option 1 Value,
    Option 2 Name, Option 2 Value, Reference Txn ID, Invoice Number, Custom Number, Quantity,
    Receipt ID, Balance, Address Line 1, Address Line 2/District/Neighborhood, Town/City,
    State/Province/Region/County/Territory/Prefecture/Republic, Zip/Postal Code, Country,
    Contact Phone Number, Subject, Note, Country Code, Balance Impact""",
    """Date, Type, Status, Currency, Gross, Net, From Email Address, To Email Address,
    Transaction ID, Reference Txn ID, Balance Impact, Address Status""",
    f"01/12/2025|General Authorization|Completed|USD|10.00|10.00|{A}|{SHOP}|T0||Memo|Confirmed",
    f"01/13/2025|Express Checkout Payment|Completed|USD|10.00|9.41|{A}|{SHOP}|T1|T0|Credit",
    f"01/14/2025|Website Payment|Reversed|USD|7.00|6.50|{A}|{SHOP}|T2||Credit|Non-Confirmed",
    f"01/15/2025|Payment Reversal|Completed|USD|-7.00|-6.50|{SHOP}|{A}|T3|T2|Debit",
    f"01/23/2025|Mobile Payment|Completed|USD|55.00|53.10|{A}|{SHOP}|T4||Credit",
    f"01/24/2025|Payment Refund|Completed|USD|-15.00|-15.00|{SHOP}|{A}|T5|T4|Debit",
    f"01/24/2025|Payment Hold|Completed|USD|-40.00|-40.00|{SHOP}|{A}|T6|T4|Debit",
    f"01/24/2025|Payment Release|Completed|USD|40.00|40.00|{A}|{SHOP}|T7|T6|Credit",
    f"01/24/2025|General Payment|Completed|USD|-20.00|-20.00|{SHOP}|supplier@example.com|T8||Debit",
    f"01/24/2025|General Currency Conversion|Completed|EUR|19.00|19.00|{SHOP}||T9|T8|Credit",
    f"01/24/2025|Bank Deposit to PP Account|Completed|USD|20.00|20.00||{SHOP}|TA||Credit",
    f"01/25/2025|Donation Payment|Completed|USD|30.00|28.83|{B}|{SHOP}|TB||Credit",
    f"01/25/2025|General Withdrawal|Completed|USD|-50.00|-50.00|{SHOP}||TC||Debit",
)
PAYPAL_IN_GERMAN = export(
    """Datum, Uhrzeit, Zeitzone, Name, Typ, Status, Währung, Brutto, Gebühr, Netto,
    Absender E-Mail-Adresse, Empfänger E-Mail-Adresse, Transaktionscode, Lieferadresse,
    Adress-Status, Artikelbezeichnung, Artikelnummer, Versand- und Bearbeitungsgebühr,
    Versicherungsbetrag, Umsatzsteuer, Option 1 Name, Option 1 Wert, Option 2 Name, Option 2 Wert,
    Zugehöriger Transaktionscode, Rechnungsnummer, Zollnummer, Anzahl, Empfangsnummer, Guthaben,
    Adresszeile 1, Adresszusatz, Ort, Bundesland, PLZ, Land, Telefon, Betreff, Hinweis,
    Ländervorwahl, Auswirkung auf Guthaben""",
    """Datum, Typ, Status, Währung, Brutto, Netto, Absender E-Mail-Adresse,
    Empfänger E-Mail-Adresse, Transaktionscode, Auswirkung auf Guthaben, Umsatzsteuer""",
    f"13.01.2025|Website-Zahlung|Abgeschlossen|EUR|10,00|9,41|{A}|{SHOP}|T1|Haben|1,60",
    f"14.01.2025|Allgemeine Autorisierung|Ausstehend|EUR|55,00|55,00|{A}|{SHOP}|T2|Memo",
    f"23.01.2025|PayPal Express-Zahlung|Abgeschlossen|EUR|55,00|53,10|{A}|{SHOP}|T3|Haben",
    f"24.01.2025|Rückzahlung|Abgeschlossen|EUR|-15,00|-15,00|{SHOP}|{A}|T4|Soll",
    f"25.01.2025|Handyzahlung|Abgeschlossen|EUR|30,00|28,83|{B}|{SHOP}|T5|Haben",
    f"25.01.2025|Allgemeine Abbuchung|Abgeschlossen|EUR|-50,00|-50,00|{SHOP}||T6|Soll",
)

SQUARE_TRANSACTIONS = export(
    """Date, Time, Time Zone, Gross Sales, Discounts, Service Charges, Net Sales, Gift Card Sales,
    Tax, Tip, Partial Refunds, Total Collected, Source, Card, Card Entry Methods, Cash,
    Square Gift Card, Other Tender, Other Tender Type, Tender Note, Fees, Net Total, Transaction ID,
    Payment ID, Card Brand, PAN Suffix, Device Name, Staff Name, Staff ID, Details, Description,
    Event Type, Location, Dining Option, Customer ID, Customer Name, Customer Reference ID,
    Device Nickname, Third Party Fees, Deposit ID, Deposit Date, Deposit Details,
    Fee Percentage Rate, Fee Fixed Rate, Refund Reason, Discount Name, Transaction Status, Cash App,
    Order Reference ID, Fulfillment Note, Free Processing Applied, Channel, Unattributed Tips,
    Table Info, International Fee""",
    """Date, Time, Gross Sales, Net Sales, Partial Refunds, Total Collected, Net Total,
    Transaction ID, Event Type, Transaction Status, Customer ID, Customer Name, Deposit Date""",
    "2025-01-13|10:00:00|$11.00|$10.00|$0.00|$11.00|$9.6|t1|Payment|Complete|C1|A Buyer|2025-01-14",
    "2025-01-23|10:00:00|$57.00|$55.00|$0.00|$59.00|$53.47|t2|Payment|Complete|C1|A Buyer",
    "2025-01-24|10:00:00|$0.00|$0.00|-$15.00|-$15.00|-$14.61|t2|Refund|Complete|C1|A Buyer",
    "2025-01-24|11:00:00|$9.00|$9.00|$0.00|$9.00|$9.00|t3|Payment|Voided|C1|A Buyer",
    "2025-01-24|12:00:00|$4.00|$4.00|$0.00|$4.00|$4.00|t4|Payment|Complete||,",
    "2025-01-25|10:00:00|$30.00|$30.00|$0.00|$33.00|$29.12|t5|Payment|Complete|C2|B Buyer",
)
SQUARE_ITEMS = export(
    """Date, Time, Time Zone, Category, Item, Qty, Price Point Name, SKU, Modifiers Applied,
    Gross Sales, Discounts, Net Sales, Tax, Transaction ID, Payment ID, Device Name, Notes, Details,
    Event Type, Location, Dining Option, Customer ID, Customer Name, Customer Reference ID""",
    "Date, Item, Qty, Gross Sales, Net Sales, Transaction ID, Event Type, Customer ID",
    "2025-01-13|Tea|1|$12.00|$10.00|t1|Payment|C1",
    "2025-01-23|Tea|2|$40.00|$40.00|t2|Payment|C1",
    "2025-01-23|Cup|1|$15.00|$15.00|t2|Payment|C1",
    "2025-01-24|Cup|-1|-$15.00|-$15.00|t2|Refund|C1",
    "2025-01-25|Cup|1|$15.00|$15.00|t3|Payment|C2",
    "2025-01-25|Cup|1|$15.00|$15.00|t3|Payment|C2",
)

ETSY_ORDERS = export(
    """Sale Date, Order ID, Buyer User ID, Full Name, First Name, Last Name, Number of Items,
    Payment Method, Date Shipped, Street 1, Street 2, Ship City, Ship State, Ship Zipcode,
    Ship Country, Currency, Order Value, Coupon Code, Coupon Details, Discount Amount,
    Shipping Discount, Shipping, Sales Tax, Order Total, Status, Card Processing Fees, Order Net,
    Adjusted Order Total, Adjusted Card Processing Fees, Adjusted Net Order Amount, Buyer,
    Order Type, Payment Type, InPerson Discount, InPerson Location, SKU""",
    """Sale Date, Order ID, Buyer User ID, Full Name, Number of Items, Date Shipped, Currency,
    Order Value, Order Total, Order Net, Adjusted Order Total, Order Type, Payment Type""",
    "01/13/25|1|buyer1|A Buyer|1|01/15/25|USD|8|10|9.45|0.00|online|online_cc",
    "01/23/25|2|buyer1|A Buyer|3|01/27/25|USD|50|55|53.10|40.00|online|online_cc",
    "01/25/25|3||B Buyer|2||USD|25|30|28.85|0.00|online|online_cc",
)
ETSY_ITEMS = export(
    """Sale Date, Item Name, Buyer, Quantity, Price, Coupon Code, Coupon Details, Discount Amount,
    Shipping Discount, Order Shipping, Order Sales Tax, Item Total, Currency, Transaction ID,
    Listing ID, Date Paid, Date Shipped, Ship Name, Ship Address1, Ship Address2, Ship City,
    Ship State, Ship Zipcode, Ship Country, Order ID, Variations, Order Type, Listings Type,
    Payment Type, InPerson Discount, InPerson Location, VAT Paid by Buyer, SKU""",
    """Sale Date, Buyer, Quantity, Price, Item Total, Transaction ID, Order ID, Date Paid,
    Ship Name, Discount Amount""",
    "01/13/25|A Buyer (buyer1)|1|10|10|71|1|01/14/2025|A Buyer|0",
    "01/23/25|A Buyer (buyer1)|2|10|20|72|2|01/23/2025|A Friend|8",
    "01/23/25|A Buyer (buyer1)|1|28|28|73|2|01/23/2025|A Friend|8",
    "01/25/25||2|15|30|74|3|01/25/2025|B Buyer",
)
XERO = export(
    """ContactName, EmailAddress, InvoiceNumber, Reference, InvoiceDate, DueDate, Total, TaxTotal,
    InvoiceAmountPaid, InvoiceAmountDue, InventoryItemCode, Description, Quantity, UnitAmount,
    Discount, LineAmount, AccountCode, TaxType, TaxAmount, Currency, Type, Sent, Status""",
    """ContactName, InvoiceNumber, InvoiceDate, Total, TaxTotal, LineAmount, AccountCode, Type,
    Status""",
    "A Buyer|INV-1|13/01/2025|12|2|10|200|Sales invoice|Paid",
    "A Buyer|INV-2|23/01/2025|66|11|50|200|Sales invoice|Paid",
    "A Buyer|INV-2|23/01/2025|66|11|5|260|Sales invoice|Paid",
    "A Buyer|CN-1|24/01/2025|-18|-3|-15|200|Sales credit note|Paid",
    "A Buyer|INV-3|24/01/2025|24|4|20|200|Sales invoice|Voided",
    "B Buyer|INV-4|25/01/2025|36|6|30|200|Sales invoice|Awaiting Payment",
)

EXPORTS = {name: each for name, each in dict(globals()).items() if isinstance(each, pd.DataFrame)}
